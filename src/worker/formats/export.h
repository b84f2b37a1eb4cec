#pragma once

#include "protocol/jobs.h"
#include "worker/duck/connection.h"

namespace weir::worker {

// Writes the rows to the task's path, in the format that its options or its extension name.
protocol::TaskResult WriteExport(Connection& connection, const Statement& query,
                                 const protocol::Task& task);

}  // namespace weir::worker
