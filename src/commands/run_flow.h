#pragma once

#include <string>

#include "exec/progress.h"
#include "exec/run_report.h"
#include "graph/flow.h"
#include "plan/run_plan.h"
#include "store/store.h"

namespace weir {

struct RunOptions {
  FlowOptions flow;
  RunChoices choices;
  std::string memory_limit;
  Store::WaitNotice on_wait;
};

// Computes what is stale and commits what succeeded, also after a failure or an interrupt. Throws
// a refusal before anything has run.
RunReport RunFlow(const RunOptions& options, Progress& progress);

}  // namespace weir
