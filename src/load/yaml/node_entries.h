#pragma once

#include <vector>

#include "graph/library.h"

namespace weir::load {

// The entries of a `nodes:` list, with those of the components that they use. `is_pipeline` says
// that the file has a specification_version.
std::vector<graph::NodeSpec> ReadNodes(const Value& entries, bool is_pipeline, graph::Flow& flow,
                                       graph::Library& library, Problems& problems);

}  // namespace weir::load
