#pragma once

#include "team/server_state.h"

namespace weir::team {

// Format 1 did not record what a flow's results and errors were computed from. Once, for a server
// that starts, this takes them to come from all that the flow reads now. Where that cannot be told,
// they are left to administrators and to whoever ran it.
void MigrateResultSources(Team& team);

}  // namespace weir::team
