#pragma once

#include <functional>

#include "protocol/jobs.h"
#include "worker/duck/connection.h"

// Each kind of job, on a connection of its own. They throw JobError.

namespace weir::worker {

protocol::ParseTrees RunParseJob(Connection& connection, const protocol::ParseJob& job);
// Any thread may call `on_part`.
protocol::NodeResult RunNodeJob(Connection& connection, const protocol::NodeJob& job,
                                const std::function<void(protocol::FinishedPart)>& on_part);
// For RunNodeJob.
std::vector<protocol::TaskResult> RunInterpreted(Connection& connection,
                                                 const protocol::NodeJob& job);
// `on_rows` is called at least once, and only its first call has the columns.
void RunQueryJob(Connection& connection, const protocol::QueryJob& job,
                 const std::function<void(Rows)>& on_rows);
protocol::Published RunPublishJob(Connection& connection, const protocol::PublishJob& job);
void RunCarryOverJob(Connection& connection, const protocol::CarryOverJob& job);
protocol::Transferred RunLoadJob(Connection& connection, const protocol::LoadJob& job);
protocol::Transferred RunWriteTableJob(Connection& connection, const protocol::WriteTableJob& job);
protocol::NodeResult RunClusterNodeJob(Connection& connection, const protocol::ClusterNodeJob& job);
protocol::Catalog RunClusterTablesJob(Connection& connection,
                                      const protocol::ClusterTablesJob& job);
protocol::BoundRelations RunBindJob(Connection& connection, const protocol::BindJob& job);
protocol::Catalog RunCatalogJob(Connection& connection, const protocol::CatalogJob& job);

}  // namespace weir::worker
