#pragma once

#include <optional>

#include "graph/flow.h"

namespace weir {

// A flow's `publish`, as it stands in the flow's environment.
std::optional<Publication> ReadPublication(const Value& value, Flow& flow, Problems& problems);

}  // namespace weir
