#pragma once

#include <optional>
#include <set>
#include <string>

#include "graph/flow.h"
#include "sql/facts.h"

namespace weir::plan {

// What is fetched for one of a node's database reads.
class Fetch {
 public:
  // Of a table: notes that a query with these facts reads it under this name.
  void AddReader(const sql::Facts& facts, const std::string& name);
  void TakeAllColumns() { excluded_.emplace(); }

  // The columns to take, or with `all_but` those to leave.
  std::vector<std::string> columns() const;
  bool all_but() const { return excluded_.has_value(); }

  // Of a table: notes one more place that reads it, with the rows that are needed there.
  void AddFilter(const sql::RowFilter& filter);
  sql::RowFilter filter() const { return filter_.value_or(sql::RowFilter()); }
  sql::RowFilter OnFetchedColumns(sql::RowFilter filter) const;

  sql::MappedSql query;  // As the boundary accepted it.

 private:
  std::set<std::string> named_;
  std::optional<std::set<std::string>> excluded_;
  std::optional<sql::RowFilter> filter_;
};

// Reports a query that is outside the boundary, and then returns an empty one.
sql::MappedSql JudgeDatabaseQuery(const graph::Flow& flow, const graph::Node& node,
                                  const lang::DatabaseRead& read, Problems& problems);
// The rest of the boundary for a query on a DuckDB file, from its parse tree.
void JudgeDuckDbQuery(const graph::Node& node, const sql::MappedSql& sql, const sql::Facts& facts,
                      Problems& problems);
std::vector<sql::Mention> BreachesOfDuckDbQuery(const sql::Facts& facts);

}  // namespace weir::plan
