#pragma once

#include <vector>

#include "sql/increments/division.h"
#include "sql/increments/known_columns.h"

// A SELECT with groups or aggregates. These throw Indivisible.

namespace weir::sql::increments {

bool IsGrouped(const Json& select);

// Changes a plain SELECT DISTINCT into the GROUP BY ALL that it equals, unless it has a key.
void GroupInsteadOfDistinct(Json& select, const KnownColumns& from);

// What it groups by, with the items of the select list in place of their numbers and aliases.
std::vector<Json> GroupsOf(const Json& select, const KnownColumns& from);

// Two spellings of one expression are then equal.
Json Canonical(Json expression, const KnownColumns& from);

// Of the keys in `from`, keeps those that every grouping set has. Returns whether any is left.
bool KeepGroupedKeys(const Json& select, KnownColumns& from);

}  // namespace weir::sql::increments
