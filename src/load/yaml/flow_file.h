#pragma once

#include <vector>
#include "graph/flow.h"

namespace weir {

// Reads a flow.yaml, or a pipeline.dag.yaml.
std::vector<NodeSpec> ReadFlowFile(const SourceFile& file, const FlowOptions& options, Flow& flow,
                                   Problems& problems);

}  // namespace weir
