// SELECT, set operations and common table expressions.

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "sql/lineage/tracer.h"

namespace weir::sql::lineage {
namespace {

// The index that `2` or `#2` stands for in GROUP BY or ORDER BY.
std::optional<size_t> PositionOf(const Tree& key) {
  if (!key["literal"]["kind"].Is("INTEGER")) return std::nullopt;
  return std::strtoul(key.Literal().c_str(), nullptr, 10) - 1;
}

void UniteByName(Columns& columns, const Columns& others) {
  for (const TracedColumn& other : others) {
    const auto same = std::ranges::find_if(columns, [&](const TracedColumn& column) {
      return !other.name.empty() && SameWord(column.name, other.name);
    });
    same == columns.end() ? columns.push_back(other) : Merge(*same, other);
  }
}

void Unite(Columns& columns, const Columns& others, bool by_name) {
  const auto is_unnamed = [](const TracedColumn& column) { return column.name.empty(); };
  const bool is_known = !HasRest(columns) && !HasRest(others) &&
                        (by_name ? std::ranges::none_of(columns, is_unnamed) ||
                                       std::ranges::none_of(others, is_unnamed)
                                 : columns.size() == others.size());
  if (by_name) UniteByName(columns, others);
  for (size_t i = 0; i < columns.size(); ++i) {
    if (!is_known) {
      Merge(columns[i], UnknownColumn("it stacks columns whose names are not known"));
    } else if (!by_name) {
      Merge(columns[i], others[i]);
    }
  }
}

}  // namespace

TracedTable Tracer::Query(const Tree& query, Scope* outer) {
  const size_t outer_tables = common_tables_.size();
  for (const Tree& entry : query["cte_map"]["map"].Items()) {
    TracedTable table = Query(entry["value"]["query_node"], outer);
    Rename(table.columns, entry["value"]["aliases"].Texts());
    common_tables_.emplace_back(entry["key"].Text(), std::move(table));
  }
  const Tree type = query["type"];
  TracedTable table = type.Is("SELECT_NODE")          ? Select(query, outer)
                      : type.Is("SET_OPERATION_NODE") ? SetOperation(query, outer)
                      : type.Is("RECURSIVE_CTE_NODE") ? Recursion(query, outer)
                                                      : UnknownTable("its SQL has no parse tree");
  if (!type.Is("SELECT_NODE")) {
    Scope scope{.outer = outer, .columns = table.columns};
    table.rows.AddAsFilter(Modifiers(query, table.columns, scope));
  }
  common_tables_.resize(outer_tables);
  return table;
}

TracedTable Tracer::Select(const Tree& select, Scope* outer) {
  Scope scope = From(select["from_table"], outer);
  scope.unaggregated = {};
  TracedTable table;
  for (const Tree& item : select["select_list"].Items()) {
    for (TracedColumn& column : Expand(item, scope)) {
      column.table.clear();
      column.synonym.clear();
      if (item["alias"] && !column.rest) scope.aliases.insert(scope.aliases.begin(), column);
      table.columns.push_back(std::move(column));
    }
  }
  table.rows.AddAsFilter(GroupKeys(select, table.columns, scope));
  for (const char* clause : {"where_clause", "qualify", "having"}) {
    // A column beats an alias in HAVING only if it is grouped by, and so among the causes already.
    scope.prefers_aliases = std::string_view(clause) == "having";
    if (select[clause]) table.rows.AddAsFilter(CausesOf(Expand(select[clause], scope)));
  }
  scope.prefers_aliases = false;
  table.rows.AddAsFilter(Modifiers(select, table.columns, scope));
  table.rows.AddAsFilter(scope.rows);
  return table;
}

Causes Tracer::GroupKeys(const Tree& select, const Columns& selected, Scope& scope) {
  if (select["aggregate_handling"].Is("FORCE_AGGREGATES")) return scope.unaggregated;
  Causes keys;
  for (const Tree& key : select["group_expressions"].Items()) {
    const std::optional<size_t> position = PositionOf(key);
    keys.Add(position ? ColumnAt(selected, *position).causes : CausesOf(Expand(key, scope)));
  }
  return keys;
}

// What is selected beats a table's column here, but only as the whole key.
Causes Tracer::SortKey(const Tree& key, const Columns& selected, Scope& scope) {
  if (key["class"].Is("COLLATE")) return SortKey(key["child"], selected, scope);
  if (const std::optional<size_t> position = PositionOf(key))
    return ColumnAt(selected, *position).causes;
  if (key["class"].Is("POSITIONAL_REFERENCE"))
    return ColumnAt(selected, key["index"].Number() - 1).causes;
  const bool is_all = key["class"].Is("STAR") && !key["expr"] && !key["exclude_list"];
  if (is_all) return CausesOf(selected);
  if (const std::vector<std::string> name = key["column_names"].Texts(); name.size() == 1) {
    if (const TracedColumn* alias = FindNamed(scope.aliases, name[0])) return alias->causes;
    if (const TracedColumn* column = FindNamed(selected, name[0])) return column->causes;
  }
  return CausesOf(Expand(key, scope));
}

// ORDER BY counts even without a LIMIT, since a later query may take the first rows.
Causes Tracer::Modifiers(const Tree& query, const Columns& selected, Scope& scope) {
  Causes causes;
  for (const Tree& modifier : query["modifiers"].Items()) {
    if (modifier["type"].Is("ORDER_MODIFIER")) {
      for (const Tree& order : modifier["orders"].Items())
        causes.Add(SortKey(order["expression"], selected, scope));
    } else if (modifier["type"].Is("DISTINCT_MODIFIER")) {
      if (!modifier["distinct_on_targets"]) causes.Add(CausesOf(selected));
      for (const Tree& key : modifier["distinct_on_targets"].Items())
        causes.Add(SortKey(key, selected, scope));
    } else {
      causes.Add(Operands(modifier, scope));
    }
  }
  return causes;
}

TracedTable Tracer::SetOperation(const Tree& operation, Scope* outer) {
  const Tree type = operation["setop_type"];
  const bool compares = !type.Is("UNION UNION_BY_NAME") || !operation["setop_all"].Flag(true);
  const std::vector<Tree> children = operation["children"].Items();
  TracedTable table;
  for (size_t i = 0; i < children.size(); ++i) {
    const TracedTable child = Query(children[i], outer);
    table.rows.Add(child.rows);
    if (compares) table.rows.AddAsFilter(CausesOf(child.columns));
    if (i == 0) {
      table.columns = child.columns;
    } else if (!type.Is("EXCEPT")) {
      Unite(table.columns, child.columns, type.Is("UNION_BY_NAME"));
    }
  }
  return table;
}

// Each round can only add causes, so there comes one that changes nothing.
TracedTable Tracer::Recursion(const Tree& recursion, Scope* outer) {
  TracedTable table = Query(recursion["left"], outer);
  Rename(table.columns, recursion["aliases"].Texts());
  for (TracedTable before; table != before;) {
    before = table;
    common_tables_.emplace_back(recursion["cte_name"].Text(), table);
    const TracedTable step = Query(recursion["right"], outer);
    common_tables_.pop_back();
    Unite(table.columns, step.columns, false);
    table.rows.Add(step.rows);
    Scope scope{.outer = outer, .columns = table.columns};
    table.rows.AddAsFilter(Operands(recursion["key_targets"], scope));
    if (!recursion["union_all"].Flag()) table.rows.AddAsFilter(CausesOf(table.columns));
  }
  return table;
}

}  // namespace weir::sql::lineage
