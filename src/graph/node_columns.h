#pragma once

#include <string>

#include "graph/flow.h"

namespace weir::graph {

// Adds what the node's code says of it to what its front end has read: its description, its tags,
// and the notes on its columns, each of which then names its output. Their rules become the node's.
void TakeNotes(Node& node, Problems& problems);

// A name in a component means one of its inputs, or else one of its nodes.
Value InScope(Value wire, const std::string& scope, const OuterInputs& inputs);

}  // namespace weir::graph
