#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "exec/backend.h"
#include "exec/cluster_tables.h"
#include "exec/interpreters.h"
#include "exec/node_parts.h"
#include "exec/remote_files.h"
#include "exec/side_jobs.h"
#include "exec/tables/run_tables.h"
#include "graph/flow.h"
#include "store/store.h"

namespace weir::exec {

// What a flow's nodes are computed with, or their results read: the project's store, a worker that
// starts when it is first needed, and the ways to files, interpreters and clusters.
class RunServices {
 public:
  // The backend's store is open.
  RunServices(const graph::Flow& flow, Backend& backend);
  RunServices(const RunServices&) = delete;
  RunServices& operator=(const RunServices&) = delete;

  const graph::Flow& flow() const { return flow_; }
  store::FlowId flow_id() const { return {flow_.file.name, flow_.environment}; }
  store::Store& store() { return store_; }
  Worker& worker();
  const protocol::Settings& worker_settings() const { return settings_; }
  bool is_confined() const { return settings_.confinement.has_value(); }
  WorkerPool* pool() const { return backend_.options().pool; }  // May be null.
  RunParts& parts() { return parts_; }
  RunTables& tables() { return tables_; }
  SideJobs& side_jobs() { return side_jobs_; }
  RemoteFileAccess& remote_files() { return remote_files_; }
  Interpreters& interpreters() { return interpreters_; }
  ClusterTables& clusters() { return clusters_; }

  // The last good result of each node, and those of nodes that the flow no longer has.
  const store::Results& last() const { return last_; }
  const std::unordered_map<std::string, store::Result>& departed() const { return departed_; }
  // After a table has changed by other means than a run.
  void ShowTables() { tables_.ShowIn(last_, false); }
  // It has one, which is not among them, since the user may not read its sources.
  bool IsWithheld(size_t node);

  // Of an output that is not fused. One in a cluster is fetched first.
  protocol::Relation RowsOf(const store::Output& output);
  // Small answers of the worker, in the pool and in the store.
  std::optional<std::string> Recall(const std::string& key);
  void Remember(const std::string& key, const std::string& value);
  // Changes with the files that it names. Throws when one is missing.
  std::string IdentityOf(const plan::FileRead& file);

 private:
  const graph::Flow& flow_;
  Backend& backend_;
  store::Store& store_ = backend_.store();
  protocol::Settings settings_ = backend_.SettingsFor(flow_);
  RunParts parts_{store_, flow_id(), is_confined()};
  RunTables tables_{flow_, store_};
  Worker* worker_ = nullptr;
  WorkerSource worker_source_ = [this]() -> Worker& { return worker(); };
  SideJobs side_jobs_{worker_source_};
  RemoteFileAccess remote_files_{flow_, side_jobs_};
  Interpreters interpreters_{flow_};
  ClusterTables clusters_{flow_, store_, worker_source_, side_jobs_, pool() != nullptr};
  store::Results last_;
  std::unordered_map<std::string, store::Result> departed_;
  std::optional<std::vector<std::string>> withheld_;
};

}  // namespace weir::exec
