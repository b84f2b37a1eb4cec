#pragma once

#include <vector>
#include "graph/flow.h"

namespace weir::load {

// Reads a flow.yaml, or a pipeline.dag.yaml.
std::vector<graph::NodeSpec> ReadFlowFile(const SourceFile& file, const graph::FlowOptions& options,
                                          graph::Flow& flow, Problems& problems);

}  // namespace weir::load
