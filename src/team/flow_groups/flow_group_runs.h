#pragma once

#include "team/runs/active_run.h"

namespace weir::team {

// Runs each step's cells at once, and waits for all of them. After a step in which one failed, the
// rest are skipped. Each cell is a run of its own item, and takes its own slot.
void PerformGroupRun(const Caller& caller, ActiveRun& run);

}  // namespace weir::team
