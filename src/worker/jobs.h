#pragma once

#include <functional>

#include "protocol/jobs.h"
#include "worker/duck/connection.h"

// Each kind of job, on a connection of its own. They throw JobError.

namespace weir {

ParseTrees RunParseJob(Connection& connection, const ParseJob& job);
NodeResult RunNodeJob(Connection& connection, const NodeJob& job);
// These two are for RunNodeJob.
std::vector<TaskResult> RunInterpreted(Connection& connection, const NodeJob& job);
NodeResult RunPartitioned(Connection& connection, const NodeJob& job);
// `on_rows` is called at least once, and only its first call has the columns.
void RunQueryJob(Connection& connection, const QueryJob& job,
                 const std::function<void(Rows)>& on_rows);
void RunPublishJob(Connection& connection, const PublishJob& job);
void RunCarryOverJob(Connection& connection, const CarryOverJob& job);
Transferred RunLoadJob(Connection& connection, const LoadJob& job);
Transferred RunWriteTableJob(Connection& connection, const WriteTableJob& job);
NodeResult RunClusterNodeJob(Connection& connection, const ClusterNodeJob& job);
Catalog RunClusterTablesJob(Connection& connection, const ClusterTablesJob& job);
BoundRelations RunBindJob(Connection& connection, const BindJob& job);
Catalog RunCatalogJob(Connection& connection, const CatalogJob& job);

}  // namespace weir
