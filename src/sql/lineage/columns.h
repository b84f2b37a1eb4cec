#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sql/lineage/causes.h"

namespace weir::sql::lineage {

// Any number of columns whose names only the data tells, such as those of a database's table.
struct Rest {
  std::optional<size_t> table;  // Each comes from the column of its name there.
  std::vector<std::string> excluded;
  std::string suffix;  // Each name ends with it.

  bool operator==(const Rest& other) const = default;
};

struct TracedColumn {
  enum class Form { kUnknown, kScalar, kStruct, kList };

  std::string name;  // Empty when DuckDB makes one from its expression.
  Causes causes;
  Form form = Form::kUnknown;
  std::vector<TracedColumn> members;  // A struct's fields, or a list's one element.
  std::optional<Rest> rest;
  // Only inside FROM: the name of its table, and another name that it answers to.
  std::string table;
  std::string synonym;
  // The columns whose values it has as they are. Empty when it computes any.
  std::set<TableColumn> copies;

  bool operator==(const TracedColumn& other) const = default;
};

using Columns = std::vector<TracedColumn>;

struct TracedTable {
  Columns columns;
  Causes rows;

  bool operator==(const TracedTable& other) const = default;
};

struct TypedName {
  std::string name;
  std::string type;  // As DuckDB spells it.
};

// A column with the fields of its type, which is computed from itself in `table`.
TracedColumn ColumnOfTable(size_t table, const TypedName& column);
TracedColumn RestOfTable(size_t table);
TracedColumn UnknownColumn(const std::string& why);
TracedTable UnknownTable(const std::string& why);

bool HasRest(const Columns& columns);
Causes CausesOf(const Columns& columns);
// Null unless one is known to have this name.
const TracedColumn* FindNamed(const Columns& columns, std::string_view name);
// The column that has this name, if any has. It is unknown when several might.
std::optional<TracedColumn> FindPossible(const Columns& columns, const std::string& name);
TracedColumn ColumnAt(const Columns& columns, size_t index);
TracedColumn FieldOf(TracedColumn column, std::span<const std::string> path);
// Takes out the column with this name.
void Exclude(Columns& columns, const std::string& name);

// Makes `column` one that holds the values of both.
void Merge(TracedColumn& column, const TracedColumn& other);
// Gives the first columns these names, and the second of two with one name a number.
void Rename(Columns& columns, const std::vector<std::string>& names);
// The columns that DuckDB says a query has, given those that were traced in it.
Columns Align(const Columns& traced, const std::vector<TypedName>& bound);

}  // namespace weir::sql::lineage
