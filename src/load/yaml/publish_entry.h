#pragma once

#include <optional>

#include "graph/flow.h"

namespace weir::load {

// A flow's `publish`, as it stands in the flow's environment.
std::optional<graph::Publication> ReadPublication(const Value& value, graph::Flow& flow,
                                                  Problems& problems);

}  // namespace weir::load
