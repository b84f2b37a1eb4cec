#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "sql/lineage/scope.h"
#include "sql/lineage/tree.h"

namespace weir::sql::lineage {

// The table that a query reads under a name, with its schema where given. No name stands for the
// files that it reads through a function.
using TableFinder = std::function<TracedTable(const std::vector<std::string>& name)>;

// Follows the columns of one query that DuckDB can bind. Whatever it does not know of the tree is
// marked unknown.
class Tracer {
 public:
  explicit Tracer(TableFinder find_table) : find_table_(std::move(find_table)) {}

  // queries.cc
  TracedTable Query(const Tree& query, Scope* outer);

 private:
  TracedTable Select(const Tree& select, Scope* outer);
  TracedTable SetOperation(const Tree& operation, Scope* outer);
  TracedTable Recursion(const Tree& recursion, Scope* outer);
  Causes GroupKeys(const Tree& select, const Columns& selected, Scope& scope);
  Causes SortKey(const Tree& key, const Columns& selected, Scope& scope);
  Causes Modifiers(const Tree& query, const Columns& selected, Scope& scope);

  // tables.cc
  Scope From(const Tree& from, Scope* outer);
  Scope Join(const Tree& join, Scope* outer);
  TracedTable Table(const Tree& table, Scope* outer);
  TracedTable NamedTable(const std::vector<std::string>& name);
  TracedTable TableFunction(const Tree& table, Scope* outer);
  TracedTable Values(const Tree& table, Scope* outer);

  // pivots.cc
  TracedTable Pivot(const Tree& pivot, Scope* outer);
  TracedTable Unpivot(const Tree& pivot, Scope* outer);

  // stars.cc: an expression of a select list may give several columns.
  Columns Expand(const Tree& expression, Scope& scope);
  Columns Star(const Tree& star, Scope& scope);
  void Adjust(const Tree& star, Columns& columns, Scope& scope);
  Columns Spread(const Tree& expression, const std::string& name, Scope& scope);

  // expressions.cc
  TracedColumn Value(const Tree& expression, Scope& scope);
  // Of every expression in this part of the tree.
  Causes Operands(const Tree& part, Scope& scope);
  TracedColumn Call(const Tree& call, Scope& scope);
  Causes Arguments(const Tree& call, Scope& scope);
  TracedColumn Window(const Tree& window, Scope& scope);
  TracedColumn Subquery(const Tree& subquery, Scope& scope);
  Causes Lambda(const Tree& lambda, Scope& scope);

  TableFinder find_table_;
  std::vector<std::pair<std::string, TracedTable>> common_tables_;  // In scope, innermost last.
};

}  // namespace weir::sql::lineage
