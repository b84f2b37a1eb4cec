#pragma once

#include "graph/flow.h"

namespace weir::graph {

// Gives one of the flow's nodes, or a copy of one, its engine and its code for these `values`.
void CompileNode(const Flow& flow, const lang::Variables& values, Node& node, Problems& problems);

}  // namespace weir::graph
