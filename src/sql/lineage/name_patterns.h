#pragma once

#include <optional>
#include <string>

#include "sql/lineage/tree.h"

// Which columns COLUMNS(…) and `* LIKE …` take, and how they name them.

namespace weir::sql::lineage {

// Whether a condition holds for a name, which its star or its lambda's parameter stands for.
// Nothing for a condition that only DuckDB can work out.
std::optional<bool> Holds(const Tree& condition, const std::string& name);
std::optional<bool> HasMatch(const std::string& regex, const std::string& name);
// `alias` with \0 as the name, and \1 to \9 as the groups of `regex` in it.
std::string FillAlias(const std::string& alias, const std::string& regex, const std::string& name);

}  // namespace weir::sql::lineage
