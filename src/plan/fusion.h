#pragma once

#include <string_view>
#include <vector>

#include "graph/flow.h"
#include "plan/guard.h"

namespace weir::plan {

// Nobody has asked for such a node's rows but its readers.
constexpr std::string_view kStoredAsVolatile = "its rows may differ from one reading to the next";

// Says for each node why it is stored; empty for one whose SQL goes inside its readers' instead.
// `wanted` marks the nodes that the user asked for by name.
std::vector<std::string_view> ChooseStored(const graph::Flow& flow,
                                           const std::vector<SqlTraits>& traits,
                                           const std::vector<bool>& wanted);

}  // namespace weir::plan
