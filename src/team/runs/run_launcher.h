#pragma once

#include <string>

#include "team/runs/active_run.h"

// Starts whatever can run, for a user, a schedule or a group.

namespace weir::team {

// A datasource that a script writes has its script run.
ItemRun StartWork(const Caller& caller, const std::string& item,
                  const std::string& environment = {});
// For who may see its item, or the datasource that it writes.
ItemRun GetWork(const Caller& caller, const std::string& run);
void StopWork(const Caller& caller, const std::string& run);

// These are for other use cases.

// Throws unless the user may have it run now.
void RequireWork(const AuthorizedSession& session, const Item& item);
// The one that it runs in: empty unless it is a flow or an extract.
std::string EnvironmentOf(const Item& item, const std::string& wanted);
// One attempt, on this thread, with the rights as they are when it gets a slot.
void PerformRun(const Caller& caller, ActiveRun& run);
// Performs it and records its outcome, in the background. `check` is called first, once it can be
// stopped.
void LaunchRun(
    const Caller& caller, ActiveRun run, const std::function<void()>& check = [] {});

}  // namespace weir::team
