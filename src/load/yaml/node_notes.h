#pragma once

#include "graph/node.h"
#include "graph/value_fields.h"

namespace weir::load {

// Reads an entry's `description`, `tags` and `columns`.
void ReadNodeNotes(const graph::Fields& entry, lang::VariableResolver& variables,
                   graph::NodeSpec& node, Problems& problems);

}  // namespace weir::load
