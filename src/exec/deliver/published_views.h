#pragma once

#include "exec/run_services.h"

// The names that a flow publishes in a cluster.

namespace weir::exec {

// Refuses the run if a published name is taken by what Weir did not publish in this environment.
void CheckPublishedViews(RunServices& services);
// False when each name has these rows already.
bool PublishViews(RunServices& services, const store::Results& results);

}  // namespace weir::exec
