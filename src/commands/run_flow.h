#pragma once

#include <string>

#include "exec/progress.h"
#include "exec/run_report.h"
#include "graph/flow.h"
#include "plan/run_plan.h"
#include "store/store.h"

namespace weir::commands {

struct RunOptions {
  graph::FlowOptions flow;
  plan::RunChoices choices;
  std::string memory_limit;
  store::Store::WaitNotice on_wait;
};

// Computes what is stale and commits what succeeded, also after a failure or an interrupt. Throws
// a refusal before anything has run.
exec::RunReport RunFlow(const RunOptions& options, exec::Progress& progress);

}  // namespace weir::commands
