#pragma once

#include <string>
#include <utility>
#include <vector>

#include "graph/flow.h"

namespace weir::load {

// The nodes of an entry with `for_each`: for each combination of its values, the id and the values.
// `id` is the entry's own, and `variables` resolves a list that is a variable.
graph::Members ExpandForEach(const Value& for_each, const std::string& id,
                             lang::VariableResolver& variables, Problems& problems);

}  // namespace weir::load
