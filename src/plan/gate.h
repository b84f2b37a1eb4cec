#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "graph/flow.h"

// The one rule for all that leaves Weir. A node that only checks guards each node that it reads.
// Rows leave once every node that they were computed from has passed, and each of its guards.

namespace weir::plan {

using NodeTest = std::function<bool(size_t node)>;

// One that is too broken to tell counts as a guard.
bool IsGuard(const graph::Node& node);

// The marked nodes, their ancestors, and the guards of all those with what they need in turn. A
// guard is left out unless it and its ancestors `can_run`.
std::vector<bool> WithGuards(const graph::Flow& flow, std::vector<bool> nodes,
                             const NodeTest& can_run = {});

// For each node, one that keeps its rows from leaving; nothing when they may.
std::vector<std::optional<size_t>> FindObstacles(const graph::Flow& flow,
                                                 const NodeTest& has_passed);

// Whether the rows of every published table may leave.
bool MayPublish(const graph::Flow& flow, const NodeTest& has_passed);

}  // namespace weir::plan
