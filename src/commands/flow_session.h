#pragma once

#include <string>

#include "exec/freshness_evidence.h"
#include "exec/node_preparer.h"
#include "exec/run_services.h"
#include "graph/flow.h"
#include "plan/checked_flow.h"

namespace weir::commands {

struct SessionOptions {
  graph::FlowOptions flow;
  store::Store::Access access = store::Store::Access::kRead;
  std::string memory_limit;  // Beats the flow's.
  store::Store::WaitNotice on_wait;
  bool despite_errors = false;       // The store is wanted even if the flow cannot run.
  exec::WorkerPool* pool = nullptr;  // Where a reader gets its worker.
  store::Store* store = nullptr;     // Another session's, to share.
};

// Puts together, in their order, the parts that one command needs for one flow. The modules below
// take only those that they use.
class FlowSession {
 public:
  explicit FlowSession(const SessionOptions& options) : FlowSession(options, Problems()) {}

  exec::Backend backend;
  const graph::Flow flow;
  exec::RunServices services;
  const plan::CheckedFlow checked;
  exec::NodePreparer preparer{checked, services};
  exec::ProjectEvidence evidence{services, preparer};

 private:
  FlowSession(const SessionOptions& options, Problems&& problems);
};

// Loads one project's flow with all of its wires, for those who need no more of a session.
class WiredFlows {
 public:
  explicit WiredFlows(exec::WorkerPool* pool = nullptr)
      : backend_({.access = store::Store::Access::kNone, .pool = pool}) {}

  graph::Flow Load(const graph::FlowOptions& options, Problems& problems);
  // Whatever its problems.
  graph::Flow Load(const graph::FlowOptions& options);
  // Of queries of a flow that it has loaded.
  std::vector<sql::Facts> FactsOf(const graph::Flow& flow, const std::vector<std::string>& sql);

 private:
  exec::Backend backend_;
};

// Refuses an extract, which has no results but its published file.
void RequireFlow(const graph::Flow& flow);
size_t RequireNode(const graph::Flow& flow, const std::string& id);
// `node` may be a component's use, and an empty `output` is the first.
graph::OutputRef RequireOutput(const plan::CheckedFlow& checked, const std::string& node,
                               const std::string& output);

}  // namespace weir::commands
