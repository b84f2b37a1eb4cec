#pragma once

#include <string>
#include <vector>

#include "sql/lineage/columns.h"

namespace weir::sql::lineage {

// What the names in one SELECT stand for, and what its expressions do to its rows.
struct Scope {
  Scope* outer = nullptr;
  Columns columns;    // As a star lists them: those of USING once.
  Columns qualified;  // All columns of all its tables.
  Columns aliases;    // The latest first.
  std::vector<std::string> lambda_parameters;
  bool prefers_aliases = false;
  const TracedColumn* expanding = nullptr;  // The column that COLUMNS(…) stands for just now.

  Causes rows;
  bool is_in_aggregate = false;
  Causes unaggregated;  // What GROUP BY ALL groups by.
};

// Nothing when the scope has no such table.
Columns ColumnsOfTable(const Scope& scope, const std::string& table);
// As DuckDB binds `a`, `t.a` or `a.field`.
TracedColumn Resolve(const std::vector<std::string>& parts, Scope& scope);

}  // namespace weir::sql::lineage
