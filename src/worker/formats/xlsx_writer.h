#pragma once

#include <string>

#include "protocol/jobs.h"
#include "worker/duck/connection.h"

namespace weir::worker {

struct SheetOptions {
  std::string name = "Sheet1";
  bool header = true;
};

// Writes one sheet, a row at a time. Numbers, booleans, dates and times become cells of their kind
// unless a spreadsheet would change them; all else is text, and text is never a formula.
protocol::TaskResult WriteXlsx(Connection& connection, const Statement& query,
                               const std::string& path, const SheetOptions& options);

}  // namespace weir::worker
