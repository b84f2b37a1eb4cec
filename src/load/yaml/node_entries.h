#pragma once

#include <vector>

#include "graph/graph.h"

namespace weir {

// Adds the entries of a `nodes:` list to the flow, not yet connected or compiled. `is_pipeline`
// says that the file has a specification_version.
Wires ReadNodes(const Value& entries, bool is_pipeline, Flow& flow, Problems& problems);

}  // namespace weir
