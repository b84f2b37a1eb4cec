#pragma once

#include <optional>
#include <string>

#include "sql/mapped_sql.h"

namespace weir::sql {

// DuckDB runs a PIVOT whose columns come from the data as several statements, and gives no parse
// tree for it. This returns a query that has one, and that reads and calls exactly the same things:
// `PIVOT t ON a USING b` becomes `FROM t SELECT a, b`. Nothing when `sql` has no such PIVOT.
std::optional<MappedSql> WithoutDynamicPivots(const MappedSql& sql);

// The same query with a tree that keeps the shape of each such PIVOT. An ENUM's name stands for
// the values: this one, where a subquery gave them.
// Given a list of `values` in brackets, that stands for them instead, and the query can be bound.
std::string WithOpenPivots(const std::string& sql, const std::string& values = {});
constexpr const char* kQueriedValues = "queried_values";

}  // namespace weir::sql
