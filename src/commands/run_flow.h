#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/open_flow.h"
#include "exec/run_report.h"
#include "exec/scheduler.h"

namespace weir {

struct RunOptions {
  FlowOptions flow;
  std::vector<std::string> select;
  std::optional<Keep> keep;  // Beats the flow's.
  bool force = false;
  std::string memory_limit;
  Store::WaitNotice on_wait;
  // Errors in nodes that are not selected do not refuse the run. With one, nothing is published.
  bool despite_other_errors = false;
};

// Throws what refuses the run.
Plan PlanRun(const OpenFlow& open, const RunOptions& options);

// Computes what is stale and commits what succeeded, also after a failure or an interrupt. Throws
// a refusal before anything has run.
RunReport RunFlow(const RunOptions& options, Progress& progress);

}  // namespace weir
