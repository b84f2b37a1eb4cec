#pragma once

#include <functional>
#include <string>

#include "commands/server_options.h"
#include "team/server_state.h"

namespace weir::team {

// Before the first request: finishes migrations, adds or resets `admin` with `password`, and adds
// the sample. `on_new_password` is given the first admin's password, if one had to be made up.
void PrepareTeam(Team& team, const commands::HostingOptions& hosting, const std::string& password,
                 const std::function<void(const std::string&)>& on_new_password);

// Ends the runs that the last server left, and starts its firings that had not begun.
void StartUnattendedWork(Team& team);

}  // namespace weir::team
