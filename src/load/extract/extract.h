#pragma once

#include <vector>
#include "graph/flow.h"

namespace weir {

// Reads an extract as a flow: a node for each table, and one for each check, which reads them all.
std::vector<NodeSpec> ReadExtract(const SourceFile& file, const FlowOptions& options, Flow& flow,
                                  Problems& problems);

}  // namespace weir
