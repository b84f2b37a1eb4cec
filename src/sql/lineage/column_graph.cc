#include "sql/lineage/column_graph.h"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "sql/lineage/tracer.h"
#include "sql/pivot.h"

namespace weir::sql::lineage {
namespace {

bool IsUnnamed(const TracedColumn& column) {
  return column.name.empty();
}

std::vector<std::pair<TableColumn, Link>> LinksOf(const Causes& causes) {
  std::vector<std::pair<TableColumn, Link>> links;
  for (const TableColumn& from : causes.computed_from) links.emplace_back(from, Link::kComputed);
  for (const TableColumn& from : causes.filtered_by) links.emplace_back(from, Link::kFiltered);
  return links;
}

// One that the query does not give comes from no column.
Columns ByName(const Columns& traced, const std::vector<TypedName>& wanted) {
  Columns columns;
  for (const TypedName& column : wanted) {
    const TracedColumn found = FindPossible(traced, column.name).value_or(TracedColumn());
    columns.push_back({.name = column.name, .causes = found.causes, .copies = found.copies});
  }
  return columns;
}

// Adds the ways that go along `before` and then `link`.
void Extend(Ways& ways, Ways before, Link link) {
  ways.computed |= before.computed && link == Link::kComputed;
  ways.filtered |= before.filtered || link == Link::kFiltered;
}

template <class Value>
std::vector<TableColumn> ColumnsIn(const std::map<TableColumn, Value>& columns, size_t table) {
  std::vector<TableColumn> found;
  for (auto it = columns.lower_bound({table}); it != columns.end() && it->first.table == table;
       ++it)
    found.push_back(it->first);
  return found;
}

}  // namespace

std::vector<std::string> TextsToParse(const std::vector<Step>& steps) {
  std::vector<std::string> texts;
  for (const Step& step : steps) {
    if (!step.sql.empty()) texts.push_back(WithOpenPivots(step.sql));
  }
  return texts;
}

bool Edge::operator<(const Edge& other) const {
  return std::tie(to, from, link) < std::tie(other.to, other.from, other.link);
}

ColumnGraph::ColumnGraph(std::vector<Step> steps, const std::vector<std::string>& trees)
    : steps_(std::move(steps)) {
  size_t parsed = 0;
  for (size_t table = 0; table < steps_.size(); ++table) {
    const Step& step = steps_[table];
    TracedTable traced = Trace(table, step.sql.empty() ? nullptr : &trees.at(parsed++));
    if (step.columns && step.accumulates) traced.columns = ByName(traced.columns, *step.columns);
    if (step.columns) traced.columns = Align(traced.columns, *step.columns);
    Rename(traced.columns, {});
    traced.rows.Add(step.rows);
    rows_.push_back(step.is_source ? Causes() : Settled(traced.rows));
    tables_.push_back(std::move(traced));
  }
}

TracedTable ColumnGraph::Trace(size_t table, const std::string* tree) const {
  const Step& step = steps_[table];
  if (tree == nullptr) return UnknownTable(step.untraced);
  Tracer tracer([&](const std::vector<std::string>& parts) {
    // What the guard allows and no table is named is a file.
    for (const std::string& name : {weir::Join(parts, "."), std::string()}) {
      for (const auto& [known, index] : step.tables) {
        if (SameWord(known, name)) return AsRead(index);
      }
    }
    return UnknownTable("it reads a table that Weir does not know");
  });
  return tracer.Query(Tree::Parse(*tree)["statements"].Item(0)["node"], nullptr);
}

TracedTable ColumnGraph::AsRead(size_t table) const {
  TracedTable read{.rows = {.rows_of = {table}}};
  const Columns& columns = tables_.at(table).columns;
  for (size_t i = 0; i < columns.size(); ++i) {
    const std::optional<std::vector<TypedName>>& bound = steps_[table].columns;
    read.columns.push_back(
        IsUnnamed(columns[i])
            ? RestOfTable(table)
            : ColumnOfTable(table, bound ? bound->at(i) : TypedName{columns[i].name}));
    if (columns[i].rest) read.columns.back().rest.value().excluded = columns[i].rest->excluded;
  }
  return read;
}

Causes ColumnGraph::Settled(Causes causes) const {
  const std::vector<std::pair<TableColumn, Link>> links = LinksOf(causes);
  for (const size_t table : std::exchange(causes.rows_of, {})) {
    // Any column of a table leads to what decides its rows.
    if (std::ranges::none_of(links, [&](const auto& link) { return link.first.table == table; }))
      causes.AddAsFilter(rows_[table]);
  }
  return causes;
}

Causes ColumnGraph::CausesOf(const TableColumn& column) const {
  if (steps_[column.table].is_source) return {};
  const TracedTable& table = tables_[column.table];
  Causes causes;
  if (column.name == kUnnamed && FindNamed(table.columns, kUnnamed) == nullptr) {
    for (const TracedColumn& each : table.columns) {
      if (IsUnnamed(each)) causes.Add(each.causes);
    }
  } else {
    const std::string why = fmt::format("'{}' could not be followed", column.name);
    causes = FindPossible(table.columns, column.name).value_or(UnknownColumn(why)).causes;
  }
  causes.Add(table.rows);
  return Settled(causes);
}

std::vector<std::string> ColumnGraph::NamesOf(size_t table) const {
  std::vector<std::string> names;
  for (const TracedColumn& column : tables_[table].columns) {
    if (!IsUnnamed(column)) names.push_back(column.name);
  }
  if (names.size() < tables_[table].columns.size()) names.emplace_back(kUnnamed);
  return names;
}

bool ColumnGraph::MayHave(const TableColumn& column) const {
  return FindPossible(tables_[column.table].columns, column.name).has_value();
}

std::set<TableColumn> ColumnGraph::CopiedFrom(const TableColumn& column) const {
  return FindPossible(tables_[column.table].columns, column.name).value_or(TracedColumn()).copies;
}

ColumnReach ColumnGraph::Upstream(const TableColumn& column) const {
  ColumnReach reach{.columns = {{column, {.computed = true}}}};
  // Causes are in earlier tables, so each column is complete when its turn comes.
  for (auto it = reach.columns.end(); it != reach.columns.begin();) {
    const auto& [to, ways] = *--it;
    const Causes causes = CausesOf(to);
    if (!causes.unknown.empty()) reach.unknown.emplace(to, causes.unknown);
    for (const auto& [from, link] : LinksOf(causes)) {
      Extend(reach.columns[from], ways, link);
      reach.edges.insert({from, to, link});
    }
  }
  return reach;
}

// Adds `column` if it depends on any that was reached from `start`, or may.
void ColumnGraph::Follow(const TableColumn& start, const TableColumn& column,
                         ColumnReach& reach) const {
  const auto is_reached = [&](const TableColumn& it) {
    return reach.columns.contains(it) || reach.unknown.contains(it);
  };
  const Causes causes = CausesOf(column);
  std::string doubt;
  for (auto [from, link] : LinksOf(causes)) {
    const bool is_named = FindNamed(tables_[from.table].columns, from.name) != nullptr;
    if (!is_named && !is_reached(from)) {
      // The unnamed columns include the start, which a star passes on under its own name.
      const bool takes_all = from.name == kUnnamed &&
                             (column.name != kUnnamed || link == Link::kFiltered) &&
                             FindNamed(tables_[from.table].columns, start.name) == nullptr;
      from.name = takes_all ? start.name : kUnnamed;
    }
    if (!is_reached(from)) continue;
    reach.edges.insert({from, column, link});
    if (const auto known = reach.columns.find(from); known != reach.columns.end()) {
      Extend(reach.columns[column], known->second, link);
    } else {
      doubt = reach.unknown.at(from);
    }
  }
  if (reach.columns.contains(column)) return;
  for (const auto& [name, table] : steps_[column.table].tables) {
    if (causes.unknown.empty()) break;
    for (const auto& reached : {ColumnsIn(reach.columns, table), ColumnsIn(reach.unknown, table)}) {
      for (const TableColumn& from : reached) reach.edges.insert({from, column, Link::kUnknown});
      if (!reached.empty()) doubt = causes.unknown;
    }
  }
  if (!doubt.empty()) reach.unknown.emplace(column, doubt);
}

ColumnReach ColumnGraph::Downstream(const TableColumn& column) const {
  ColumnReach reach{.columns = {{column, {.computed = true}}}};
  for (size_t table = column.table + 1; table < tables_.size(); ++table) {
    for (const std::string& name : NamesOf(table)) Follow(column, {table, name}, reach);
    const auto passes_it = [&](const TracedColumn& it) {
      return it.rest && it.rest->table && reach.columns.contains({*it.rest->table, column.name}) &&
             FindNamed(tables_[*it.rest->table].columns, column.name) == nullptr;
    };
    if (std::ranges::any_of(tables_[table].columns, passes_it) && MayHave({table, column.name}))
      Follow(column, {table, column.name}, reach);
  }
  return reach;
}

}  // namespace weir::sql::lineage
