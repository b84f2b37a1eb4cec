#pragma once

#include <string>

#include "graph/flow.h"

namespace weir {

// A node's statements, after comments that give its bindings.
std::string CompiledSql(const Node& node);
// The same, with the computed variables that are known.
std::string CompiledSql(const FlowOptions& options, const std::string& id);

}  // namespace weir
