#pragma once

#include <string>
#include <vector>

#include "exec/open_flow.h"
#include "exec/run_report.h"
#include "store/history.h"

// Questions about a flow that run nothing and change nothing.

namespace weir {

struct FlowCheck {
  // A node whose SQL could not be bound. Nor could that of the nodes that read it.
  struct Gap {
    std::string node;
    std::string reason;
  };

  std::vector<Diagnostic> problems;
  std::vector<Gap> gaps;
};

FlowCheck CheckFlow(const FlowOptions& options);

struct Freshness {
  enum class State { kValid, kStale, kNew };

  std::string id;
  State state = State::kNew;
  std::string reason;
};

struct FlowFreshness {
  std::vector<Freshness> nodes;          // Parents first.
  std::vector<std::string> undelivered;  // Destinations that a run has not reached yet.
};

FlowFreshness FlowStatus(const FlowOptions& options);
// What a node that runs every time counts as, when nothing has changed. It keeps its reason.
enum class Volatile { kStale, kValid };
// By node index, for the `wanted` nodes and their ancestors.
std::vector<Freshness> Assess(OpenFlow& open, std::vector<bool> wanted,
                              Volatile volatile_is = Volatile::kStale);
// The errors of the node's last run, if it failed with the SQL that the node has now and the
// node has no result that a run would reuse.
std::vector<Diagnostic> StandingErrors(OpenFlow& open, size_t node);
size_t RequireNode(const Flow& flow, const std::string& id);
// `node` may be a component's use, and an empty `output` is the first.
OutputRef RequireOutput(const OpenFlow& open, const std::string& node, const std::string& output);

// A node's statements, after comments that give its bindings.
std::string CompileNode(const FlowOptions& options, const std::string& id);
std::string CompiledSql(const Node& node);

// What history keeps of a run, without its nodes, and of a node.
RunRecord RecordOf(const RunReport& report, const FlowId& flow_id, int64_t started,
                   int64_t milliseconds);
RunNodeRecord RecordOf(const NodeReport& report, const Node& node);

// Refuses an extract, which has no results but its published file.
void RequireFlow(const Flow& flow);

}  // namespace weir
