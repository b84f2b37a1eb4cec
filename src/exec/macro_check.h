#pragma once

#include <string>

#include "exec/run_services.h"

namespace weir::exec {

// Reports each macro that DuckDB refuses, or that would hide one of its functions. The worker is
// asked only when the macros have changed.
void CheckMacros(RunServices& services, Problems& problems);

// Changes with any of the macros that the node calls. Empty when it calls none.
std::string DigestOfMacros(const graph::Flow& flow, const graph::Node& node);

}  // namespace weir::exec
