#pragma once

#include <string>

#include "team/runs/active_run.h"

// Starts whatever can run, for a user, a schedule or a group.

namespace weir {

constexpr const char* kRunnableKinds = "item script datasource flow extract flow_group";

// A datasource that a script writes has its script run.
WorkspaceRun StartWork(const Caller& caller, const std::string& item,
                       const std::string& environment = {});
// For who may see its item, or the datasource that it writes.
WorkspaceRun GetWork(const Caller& caller, const std::string& run);
void StopWork(const Caller& caller, const std::string& run);

// These are for other use cases.

// Throws unless the user may have it run now.
void RequireWork(const AuthorizedSession& session, const Item& item);
// The one that it runs in: empty unless it is a flow or an extract.
std::string EnvironmentOf(const Item& item, const std::string& wanted);
// One attempt, on this thread, with the rights as they are when its turn comes.
void Perform(const Caller& caller, ActiveRun& run);
// Performs and concludes it in the background. `check` is called first, once it can be stopped.
void Launch(
    const Caller& caller, ActiveRun run, const std::function<void()>& check = [] {});

}  // namespace weir
