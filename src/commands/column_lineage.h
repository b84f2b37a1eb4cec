#pragma once

#include <nlohmann/json_fwd.hpp>
#include <string>

#include "commands/flow_session.h"

namespace weir::commands {

// What a column comes from and what it affects, as docs/column-lineage.md describes the JSON. It
// runs no node. `node` may be a component's use, and an empty `output` is the first. Throws for a
// wrong name, and for an error in the node or upstream of it.
nlohmann::ordered_json ColumnLineage(FlowSession& session, const std::string& node,
                                     const std::string& output, const std::string& column);

// The same for `node.column` or `node.output.column`.
nlohmann::ordered_json ColumnLineage(const graph::FlowOptions& options,
                                     const std::string& reference);

}  // namespace weir::commands
