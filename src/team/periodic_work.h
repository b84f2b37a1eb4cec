#pragma once

#include <stop_token>

#include "team/server_state.h"

namespace weir::team {

// Each second until `ended`: tidies up, fires the schedules that are due, and logs a change of
// health. It may wait long for the database, and so needs a thread of its own.
void RunTimer(Team& team, const std::stop_token& ended);

}  // namespace weir::team
