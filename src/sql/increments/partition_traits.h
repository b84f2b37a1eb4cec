#pragma once

#include <string_view>

namespace weir::sql::increments {

// Whether a query, given as DuckDB's parse tree, may run for many keys at once as the right side of
// a LATERAL join. It has only clauses that DuckDB is known to unnest faithfully, and none that
// depends on the order in which the rows come.
bool SuitsLateralJoin(std::string_view tree);

// Whether it takes rows as they come, as row_number() OVER () or first() without ORDER BY does.
bool DependsOnRowOrder(std::string_view tree);

}  // namespace weir::sql::increments
