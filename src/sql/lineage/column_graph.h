#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "sql/lineage/columns.h"

namespace weir::sql::lineage {

// One table of a chain of queries.
struct Step {
  std::string sql;
  // The earlier steps that it reads, by the names in its query. No name stands for its files.
  std::vector<std::pair<std::string, size_t>> tables;
  std::optional<std::vector<TypedName>> columns;
  bool is_source = false;    // Its values start here, so any query only names its columns.
  std::string untraced;      // Why it has no query, if it is no source.
  Causes rows;               // What decides them outside its query.
  bool accumulates = false;  // Its columns are those of its query, by name, and perhaps more.
};

// The texts to have parsed, one for each step with a query.
std::vector<std::string> TextsToParse(const std::vector<Step>& steps);

enum class Link { kComputed, kFiltered, kUnknown };

struct Edge {
  TableColumn from;
  TableColumn to;
  Link link = Link::kComputed;

  bool operator<(const Edge& other) const;
};

// The ways between two columns: one along which a value is computed, and one that has a filter.
struct Ways {
  bool computed = false;
  bool filtered = false;
};

// What lies on one side of a column, which is among the `columns` itself.
struct ColumnReach {
  std::map<TableColumn, Ways> columns;
  // Upstream, those that may have further causes; downstream, those that may be affected. With why.
  std::map<TableColumn, std::string> unknown;
  std::set<Edge> edges;
};

// Tables are numbered as their steps are.
class ColumnGraph {
 public:
  // `trees` are DuckDB's for TextsToParse.
  ColumnGraph(std::vector<Step> steps, const std::vector<std::string>& trees);

  const Step& step(size_t table) const { return steps_[table]; }
  // The names that are known. The last is kUnnamed if the table may have more.
  std::vector<std::string> NamesOf(size_t table) const;
  bool MayHave(const TableColumn& column) const;
  // The columns that its query passes on unchanged as this one. None when it computes it.
  std::set<TableColumn> CopiedFrom(const TableColumn& column) const;
  ColumnReach Upstream(const TableColumn& column) const;
  ColumnReach Downstream(const TableColumn& column) const;

 private:
  TracedTable Trace(size_t table, const std::string* tree) const;
  TracedTable AsRead(size_t table) const;
  // With the rows of each table replaced by what decides them.
  Causes Settled(Causes causes) const;
  Causes CausesOf(const TableColumn& column) const;
  void Follow(const TableColumn& start, const TableColumn& column, ColumnReach& reach) const;

  std::vector<Step> steps_;
  std::vector<TracedTable> tables_;
  std::vector<Causes> rows_;  // Those of each table, settled.
};

}  // namespace weir::sql::lineage
