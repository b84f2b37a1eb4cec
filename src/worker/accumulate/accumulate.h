#pragma once

#include "protocol/jobs.h"
#include "worker/duck/connection.h"

namespace weir::worker {

// Takes the batch that a task has stored at `path` into the table, and makes the task's result that
// of the table as it would become. No earlier file changes.
protocol::Accumulated Accumulate(Connection& connection, const protocol::Accumulation& job,
                                 const std::string& path, protocol::TaskResult& result);

}  // namespace weir::worker
