#pragma once

#include <vector>

#include "protocol/jobs.h"
#include "worker/duck/connection.h"
#include "worker/formats/xlsx_writer.h"

namespace weir::worker {

// Writes the rows to the task's path, in the format that its options or its extension name. A
// workbook has the `sheets` before them.
protocol::TaskResult WriteExport(Connection& connection, const Statement& query,
                                 const protocol::Task& task, std::vector<SheetQuery> sheets);

}  // namespace weir::worker
