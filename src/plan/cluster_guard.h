#pragma once

#include "plan/guard.h"

namespace weir::plan {

// The guard of a node whose SQL is in a cluster's dialect, and so cannot be parsed here: each query
// must pass the query boundary. What is not known to be repeatable makes the node volatile.
void GuardClusterNode(const graph::Flow& flow, const graph::Node& node, SqlTraits& traits,
                      Problems& problems);

}  // namespace weir::plan
