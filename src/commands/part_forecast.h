#pragma once

#include <vector>

#include "base/effort.h"
#include "commands/flow_session.h"
#include "plan/run_plan.h"

namespace weir::commands {

// How much of each node a run would compute, by node index. `results` has those that it would
// reuse. The worker plans each job on parts that are only planned themselves, so this assumes that
// new files are like the old ones, and that a part which is computed again will differ.
std::vector<Effort> ForecastEffort(FlowSession& session, const plan::RunPlan& plan,
                                   const std::vector<plan::FreshnessVerdict>& verdicts,
                                   store::Results results);

}  // namespace weir::commands
