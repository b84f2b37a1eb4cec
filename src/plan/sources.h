#pragma once

#include <set>
#include <string>
#include <vector>

#include "graph/flow.h"

// The items of a team server that a flow reads and writes. Elsewhere a flow has none.
namespace weir {

using SourceSet = std::set<std::string>;

// The datasources and connections that the node itself uses.
SourceSet OwnSources(const Flow& flow, const Node& node);
// By node index: its own, and those of all its ancestors.
std::vector<SourceSet> SourcesOfNodes(const Flow& flow);
// Of all nodes, and of the publication.
SourceSet SourcesOfFlow(const Flow& flow);

// As they are stored.
std::string WriteSources(const SourceSet& sources);
SourceSet ReadSources(const std::string& text);

// The outputs that datasources are written from.
std::vector<OutputRef> DatasourceOutputs(const Flow& flow);

}  // namespace weir
