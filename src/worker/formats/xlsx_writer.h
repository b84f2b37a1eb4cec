#pragma once

#include <string>
#include <vector>

#include "lang/copy_options.h"
#include "protocol/jobs.h"
#include "worker/duck/connection.h"

namespace weir::worker {

struct SheetQuery {
  Statement query;
  lang::SheetOptions options;
};

// Writes the sheets, a row at a time. Numbers, booleans, dates and times become cells of their kind
// unless a spreadsheet would change them; all else is text, and text is never a formula. The result
// counts the rows of the last sheet.
protocol::TaskResult WriteXlsx(Connection& connection, const std::vector<SheetQuery>& sheets,
                               const std::string& path);

}  // namespace weir::worker
