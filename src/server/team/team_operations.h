#pragma once

#include "app/team/team.h"
#include "server/call.h"
#include "server/team/metrics.h"
#include "server/team/sessions.h"

namespace weir {

// All that a team server answers, each with the checks that its route's description asks for.
Operations OperationsOf(Team& team, Sessions& sessions, const Metrics& metrics);

}  // namespace weir
