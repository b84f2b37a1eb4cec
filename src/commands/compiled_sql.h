#pragma once

#include <string>

#include "graph/flow.h"

namespace weir::commands {

// A node's statements, after comments that give its bindings.
std::string CompiledSql(const graph::Node& node);
// The same, with the computed variables that are known.
std::string CompiledSql(const graph::FlowOptions& options, const std::string& id);

}  // namespace weir::commands
