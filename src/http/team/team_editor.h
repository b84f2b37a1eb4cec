#pragma once

#include "http/call.h"
#include "team/server_state.h"

namespace weir::http {

// Adds the flow editor's operations, each with what its registration and its route ask for.
void AddEditorOperations(team::Team& team, Operations& operations);

}  // namespace weir::http
