#pragma once

#include <string>

#include "graph/flow.h"

// Chooses the front end for a project's files. Each sets the flow's own settings and returns its
// NodeSpecs, which are all then built into a graph alike.

namespace weir::load {

// Throws when there is no flow at `path`.
graph::FlowFile FindFlowFile(const std::string& path);

// Throws only when there is no flow at the path or an option is malformed.
graph::Flow LoadFlow(const graph::FlowOptions& options, Problems& problems);

}  // namespace weir::load
