#pragma once

#include <vector>
#include "graph/flow.h"

namespace weir::load {

// Reads an extract as a flow: a node for each table, and one for each check, which reads them all.
std::vector<graph::NodeSpec> ReadExtract(const SourceFile& file, const graph::FlowOptions& options,
                                         graph::Flow& flow, Problems& problems);

}  // namespace weir::load
