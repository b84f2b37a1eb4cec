#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "graph/library.h"

// A folder as a project: each file of code is a node, and so is each data file that a node names.

namespace weir::load {

// The first is where a new node's code goes, unless only the second is there.
constexpr std::array<const char*, 2> kCodeFolders = {"nodes", "models"};
constexpr std::array<const char*, 2> kDataFolders = {"data", "seeds"};

bool HasCodeFolder(const std::string& folder);

// For a flow whose folder and resources are set.
graph::FoundFiles FindNodeFiles(const graph::Flow& flow);

// Adds a node for each file of code that none of `specs` has as its id or its source.
void AddFoundNodes(graph::Flow& flow, graph::Library& library, std::vector<graph::NodeSpec>& specs,
                   Problems& problems);

// The node that loads the data file of this name, if the flow has found one.
std::optional<graph::NodeSpec> FindDataNode(const graph::Flow& flow, graph::Library& library,
                                            const Value& name, Problems& problems);

}  // namespace weir::load
