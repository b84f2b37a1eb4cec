#pragma once

#include "team/server_state.h"

namespace weir::team {

// Adds the folder Sample, with a made-up shop's data, unless there is one.
void AddSampleFolder(Team& team);

}  // namespace weir::team
