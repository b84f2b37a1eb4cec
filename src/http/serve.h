#pragma once

#include "cli/commands.h"

namespace weir {

// The two kinds of `weir serve`. Each returns once a signal has stopped it.
void ServeProject(const Invocation& invocation);
void ServeTeam(const Invocation& invocation);

}  // namespace weir
