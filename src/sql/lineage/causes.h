#pragma once

#include <set>
#include <string>

namespace weir::sql::lineage {

// In place of a name: all the columns of a table whose names are not known.
constexpr const char* kUnnamed = "*";

// A column of one of the caller's tables. Names that differ only in case are the same.
struct TableColumn {
  size_t table = 0;
  std::string name;

  bool operator<(const TableColumn& other) const;
  bool operator==(const TableColumn& other) const;
};

// What decides a value, or the rows of a table.
struct Causes {
  std::set<TableColumn> computed_from;
  // These choose, match, group or order the rows that it is taken from.
  std::set<TableColumn> filtered_by;
  std::set<size_t> rows_of;  // So does whatever decides the rows of these tables.
  std::string unknown;       // Why there may be more; empty when there is not.

  void Add(const Causes& other);
  void AddAsFilter(const Causes& other);
  void MarkUnknown(const std::string& why);
  bool operator==(const Causes& other) const = default;
};

}  // namespace weir::sql::lineage
