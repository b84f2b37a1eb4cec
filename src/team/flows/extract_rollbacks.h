#pragma once

#include <string>

#include "commands/refresh.h"
#include "team/caller.h"

// The files that a hosted extract has published.

namespace weir::team {

commands::Generations GenerationsOf(const Caller& caller, const std::string& extract,
                                    const std::string& environment);
// Publishes a kept generation again and writes the extract's datasources from it, in the
// background and as the extract's run. Throws a conflict while it has another.
void StartRollback(const Caller& caller, const std::string& extract, const std::string& environment,
                   int64_t generation);

}  // namespace weir::team
