#pragma once

#include <span>
#include <string>
#include <vector>

#include "protocol/relation.h"
#include "worker/duck/connection.h"

namespace weir::worker {

// Null when there is none of this name, in any letter case.
const Column* FindByName(const std::vector<Column>& columns, std::string_view name);

// The columns that hold every value of these stored rows, the earlier table's first. A column keeps
// its place and its spelling. Throws when no type holds all the values of one.
std::vector<Column> UniteTableColumns(Connection& connection,
                                      std::span<const protocol::Relation> sides);

// A query that gives `rows`, whose columns are `own`, the `wanted` ones. Those that it lacks are
// NULL. `more` are further columns to pass on, each after a comma.
std::string InColumns(const std::string& rows, const std::vector<Column>& own,
                      const std::vector<Column>& wanted, const std::string& more = {});

}  // namespace weir::worker
