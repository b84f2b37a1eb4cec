#pragma once

#include "graph/flow.h"

namespace weir::graph {

// The connection, if it is one that can run nodes and hold their results. Null after reporting why.
const ConnectionEntry* UseCluster(const Flow& flow, const Value& name, Problems& problems);

// Decides where the node runs. The flow's engine leaves out the nodes that need this machine; a
// node's own engine is an error for those.
void ChooseEngine(const Flow& flow, Node& node, lang::VariableResolver& variables,
                  Problems& problems);

}  // namespace weir::graph
