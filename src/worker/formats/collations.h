#pragma once

#include <string>
#include <vector>

#include "worker/duck/connection.h"

namespace weir::worker {

// A collation is part of a type, but no type's text shows it and no cast can add one. For each
// column this returns a constant of its type with its collations, from which a CASE takes them
// back; or nothing, when the column has none.
std::vector<std::string> CollatedConstants(Connection& connection, const Statement& query,
                                           const std::vector<Column>& columns);

}  // namespace weir::worker
