#pragma once

#include "http/call.h"
#include "team/team.h"

namespace weir {

// Adds the flow editor's operations, each with what its registration and its route ask for.
void AddEditorOperations(Team& team, Operations& operations);

}  // namespace weir
