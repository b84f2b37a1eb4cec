#pragma once

#include <span>
#include <string>
#include <vector>

#include "graph/flow.h"

// How sources, which the host gives each node, pass down a flow.

namespace weir {

// By node index: its own, and those of all its ancestors. `nodes` are the flow's, or stand for
// them.
std::vector<SourceSet> SourcesOfNodes(const Flow& flow, std::span<const Node> nodes);
// Of all those nodes, and of the publication.
SourceSet SourcesOfFlow(const Flow& flow, std::span<const Node> nodes);

// As they are stored.
std::string WriteSources(const SourceSet& sources);
SourceSet ReadSources(const std::string& text);

}  // namespace weir
