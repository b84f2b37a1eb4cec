#pragma once

#include <string_view>
#include <vector>

#include "graph/flow.h"

namespace weir::graph {

constexpr const char* kMacroFolder = "macros";

// Gives the flow the macros of its folder.
void ReadMacros(Flow& flow, Problems& problems);

// Null when the flow has none of this name.
const lang::Macro* FindMacro(const Flow& flow, std::string_view name);

// For a compiled node: indexes into the flow's macros, in order.
std::vector<size_t> MacrosCalledBy(const Flow& flow, const Node& node);

}  // namespace weir::graph
