#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "exec/cluster_tables.h"
#include "exec/interpreters.h"
#include "exec/remote_files.h"
#include "exec/worker_pool.h"
#include "graph/faults.h"
#include "graph/flow.h"
#include "plan/guard.h"
#include "store/store.h"

namespace weir {

// By node index.
using Results = std::vector<std::optional<Result>>;

struct OpenOptions {
  FlowOptions flow;
  Store::Access access = Store::Access::kRead;
  std::string memory_limit;  // Beats the flow's.
  Store::WaitNotice on_wait;
  bool despite_errors = false;  // The store is wanted even if the flow cannot run.
  WorkerPool* pool = nullptr;   // Where a reader gets its worker.
};

// The file that a refresh fills, and the one that it is to replace.
struct Generation {
  std::string path;
  std::string before_path;  // Another name of it, which DuckDB must not open and so lock.
  std::string before_copy;
  Manifest before;
  std::vector<std::string> full;  // The tables of which nothing earlier is used.
  bool accepts_drift = false;
};

// A loaded and guarded flow, with its project's store and a worker for it.
class OpenFlow {
 public:
  explicit OpenFlow(const OpenOptions& options);

  // Throws every problem, if any is an error.
  void RequireValid() const;
  // Throws only the errors that keep these nodes from running.
  void RequireUsable(const std::vector<bool>& nodes) const;
  const Faults& faults() const { return faults_; }

  // The node's recipe, given its parents' `results`. It first gives the node the computed variables
  // that it uses. Throws when one of those, or a file, cannot be had.
  std::string RecipeOf(size_t node, const Results& results);
  // Of a stored output. One in a cluster is fetched first.
  Relation RowsOf(const Output& output);
  // Throws when a file is missing.
  std::string IdentityOf(const FileRead& file);

  // By name, whether or not the flow still uses it. Throws when it may not be written to.
  const ConnectionEntry& UseConnectionToWrite(const std::string& name);

  const Flow& flow() const { return flow_; }
  const Problems& problems() const { return problems_; }
  const std::vector<Traits>& traits() const { return traits_; }
  FlowId flow_id() const { return {flow_.file.name, flow_.environment}; }
  // The last good result of each node, and those of nodes that the flow no longer has.
  const Results& last() const { return last_; }
  const std::unordered_map<std::string, Result>& departed() const { return departed_; }
  // It has one, which is not among them, since the user may not read its sources.
  bool IsWithheld(size_t node);
  Generation& generation() { return generation_; }
  Store& store() { return store_; }
  Worker& worker();
  RemoteAccess& remote() { return remote_; }
  Interpreters& interpreters() { return interpreters_; }
  Clusters& clusters() { return clusters_; }

 private:
  std::vector<Traits> GuardNodes(std::span<const Node> nodes, Problems& problems);
  void ApplyComputedVariables(size_t node, const Results& results);
  std::string ReadVariable(const ComputedVariable& variable, const Output& output);

  Problems problems_;
  Flow flow_;
  Store store_;
  Settings settings_;
  WorkerPool* pool_;
  std::shared_ptr<Worker> worker_;
  WorkerSource worker_source_ = [this]() -> Worker& { return worker(); };
  RemoteAccess remote_{flow_, worker_source_};
  Interpreters interpreters_{flow_};
  Clusters clusters_{flow_, store_, worker_source_, pool_ != nullptr};
  std::string engine_;
  std::string timezone_;
  std::vector<Traits> traits_;
  Faults faults_{flow_, problems_};
  Generation generation_;
  Results last_;
  std::unordered_map<std::string, Result> departed_;
  std::optional<std::vector<std::string>> withheld_;
};

// What any store that is opened for this user has to be given.
Store::SourceCheck SourceCheckOf(const FlowOptions& options);

// Settings for a worker that only reads. With a tenancy it is confined to the temporary folder of
// that, and to what the caller adds.
Settings ReaderSettings(const std::string& resources, const Tenancy* tenancy = nullptr);

}  // namespace weir
