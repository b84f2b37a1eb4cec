#pragma once

#include <string>

#include "editor/live_run.h"
#include "team/runs/active_run.h"

// Runs of a team server's flows and extracts. A whole one that succeeds goes on to write the
// datasources that come from it.

namespace weir::team {

// In the background. Throws a conflict while it has a run.
void StartHostedRun(const Caller& caller, const std::string& id, const std::string& environment,
                    const editor::RunRequest& request);
// On this thread, once it has no other.
void PerformHostedRun(const Caller& caller, ActiveRun& run);
// Before a refresh of a datasource: refreshes its extract, or runs what its flow's output needs.
// The first write takes the rows that are there.
void RunOriginOf(const Caller& caller, ActiveRun& refresh);

}  // namespace weir::team
