#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/flow.h"

// How sources, which the host gives each node, pass down a flow.

namespace weir::plan {

// By node index: its own, and those of all its ancestors. `nodes` are the flow's, or stand for
// them. `sources` has those that each has besides what it reads.
std::vector<graph::SourceSet> SourcesOfNodes(const graph::Flow& flow,
                                             std::span<const graph::Node> nodes,
                                             std::vector<graph::SourceSet> sources);
// Of all those nodes, and of the publication.
graph::SourceSet SourcesOfFlow(const graph::Flow& flow, std::span<const graph::Node> nodes);

// As they are stored.
std::string WriteSources(const graph::SourceSet& sources);
graph::SourceSet ReadSources(const std::string& text);

}  // namespace weir::plan
