#pragma once

#include "team/runs/active_run.h"

namespace weir::team {

// After a whole run of a flow or an extract: writes the datasources that come from it in the run's
// environment, but for `except`. One that the runner may not write is left behind, and does not
// fail the run. Throws, naming the datasource and the cause, if a write fails.
void WriteOutputDatasources(const Caller& caller, ActiveRun& run, const std::string& except = {});

}  // namespace weir::team
