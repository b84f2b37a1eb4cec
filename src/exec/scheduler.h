#pragma once

#include <optional>
#include <vector>

#include "exec/attempt.h"
#include "exec/deliver/staged_exports.h"
#include "exec/progress.h"
#include "plan/run_plan.h"

namespace weir::exec {

// By node index. Nothing in it is committed yet.
struct Execution {
  std::vector<store::NodeReport> reports;
  store::Results results;                            // Of the nodes that succeeded.
  std::vector<std::optional<StagedExport>> exports;  // Those that the gate lets through.
  bool interrupted = false;
};

// Reuses or computes each node of the plan, as many at once as the worker takes. It waits in one
// place only, for the worker's next reply, whichever job that is of. A refresh gives its
// `generation`.
Execution Execute(RunServices& services, NodePreparer& preparer, const plan::RunPlan& plan,
                  Progress& progress, Generation* generation = nullptr);

}  // namespace weir::exec
