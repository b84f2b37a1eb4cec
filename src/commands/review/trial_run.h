#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "commands/diff.h"
#include "exec/scheduler.h"

namespace weir::commands {

// A run that only computes. It reuses the results that are there, and nothing that it makes is
// kept, exported, published or added to a table.
class TrialRun {
 public:
  // Plans to store the outputs of the `wanted` nodes, and of an export the inputs.
  TrialRun(FlowSession& session, const std::vector<bool>& wanted);

  // These two are for before it runs. The nodes for which `is_shared` holds are left to another
  // run: it returns those of them whose results this one needs.
  std::vector<size_t> LeaveOut(const std::function<bool(size_t node)>& is_shared);
  void Give(size_t node, const std::optional<store::Result>& result) { plan_.given[node] = result; }

  void Run(exec::Progress& progress);

  const std::optional<store::Result>& ResultOf(size_t node) const { return run_.results[node]; }
  // The names of its outputs. The rows that an export would write count as one.
  static std::vector<std::string> OutputsOf(const graph::Node& node);
  // Throws the reason why there are none.
  ComparedTable RowsOf(size_t node, size_t output);

 private:
  [[noreturn]] void ThrowCause(size_t node) const;

  FlowSession& session_;
  const graph::Flow& flow_ = session_.flow;
  plan::RunPlan plan_;
  exec::Execution run_;
};

}  // namespace weir::commands
