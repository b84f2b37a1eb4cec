#pragma once

#include <optional>
#include <vector>

#include "commands/flow_session.h"

namespace weir::commands {

// The nodes of a flow beside those of an earlier form of it.
struct NodePairs {
  std::vector<std::optional<size_t>> earlier;  // For each node, the one of its id.
  std::vector<bool> has_same_code;             // With the same values, wires and files.
  std::vector<bool> is_same;                   // So have all that it is computed from.
};

// It goes by the flows and their files, and runs nothing.
NodePairs PairNodes(FlowSession& now, FlowSession& before);

}  // namespace weir::commands
