#pragma once

#include "http/call.h"
#include "http/team/metrics.h"
#include "http/team/sessions.h"
#include "team/team.h"

namespace weir {

// All that a team server answers, each with the checks that its route's description asks for.
Operations OperationsOf(Team& team, Sessions& sessions, const Metrics& metrics);

}  // namespace weir
