// What stands in FROM.

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "sql/functions.h"
#include "sql/lineage/tracer.h"

namespace weir::sql::lineage {
namespace {

std::string NameOf(const Tree& table) {
  if (table["alias"]) return table["alias"].Text();
  if (table["table_name"]) return table["table_name"].Text();
  if (table["function"]) return table["function"]["function_name"].Text();
  return "unnamed_subquery";
}

std::vector<std::string> SharedNames(const Columns& left, const Columns& right) {
  std::vector<std::string> names;
  for (const TracedColumn& column : left) {
    if (FindNamed(right, column.name) != nullptr) names.push_back(column.name);
  }
  return names;
}

// Leaves the one column that USING makes of two in `left`, and returns the causes of both.
Causes JoinOn(const std::string& name, const Tree& type, Columns& left, Columns& right) {
  const TracedColumn missing = UnknownColumn(fmt::format("'{}' could not be followed", name));
  TracedColumn ours = FindPossible(left, name).value_or(missing);
  const TracedColumn theirs = FindPossible(right, name).value_or(missing);
  Causes keys = CausesOf({ours, theirs});
  if (type.Is("RIGHT")) ours = theirs;
  if (type.Is("FULL OUTER")) Merge(ours, theirs);
  Exclude(right, name);
  if (const TracedColumn* known = FindNamed(left, name)) {
    ours.name = known->name;
    left[static_cast<size_t>(known - left.data())] = std::move(ours);
  } else {
    Exclude(left, name);
    left.push_back(std::move(ours));
  }
  return keys;
}

}  // namespace

Scope Tracer::From(const Tree& from, Scope* outer) {
  if (from["type"].Is("JOIN")) return Join(from, outer);
  TracedTable table = Table(from, outer);
  Rename(table.columns, from["column_name_alias"].Texts());
  const std::string name = NameOf(from);
  for (TracedColumn& column : table.columns) column.table = name;
  return {.outer = outer, .columns = table.columns, .qualified = table.columns, .rows = table.rows};
}

Scope Tracer::Join(const Tree& join, Scope* outer) {
  Scope scope = From(join["left"], outer);
  Scope right = From(join["right"], &scope);  // Any table may be lateral.
  scope.rows.Add(right.rows);

  std::vector<std::string> names = join["using_columns"].Texts();
  if (join["ref_type"].Is("NATURAL")) {
    names = SharedNames(scope.columns, right.columns);
    if (HasRest(scope.columns) || HasRest(right.columns))
      scope.rows.MarkUnknown("it has a NATURAL JOIN of columns whose names are not known");
  }
  for (const std::string& name : names)
    scope.rows.AddAsFilter(JoinOn(name, join["join_type"], scope.columns, right.columns));

  const size_t columns = scope.columns.size();
  const size_t qualified = scope.qualified.size();
  std::ranges::move(right.columns, std::back_inserter(scope.columns));
  std::ranges::move(right.qualified, std::back_inserter(scope.qualified));
  if (join["condition"]) scope.rows.AddAsFilter(CausesOf(Expand(join["condition"], scope)));
  if (join["join_type"].Is("SEMI ANTI")) {
    scope.columns.resize(columns);
    scope.qualified.resize(qualified);
  }
  return scope;
}

TracedTable Tracer::Table(const Tree& table, Scope* outer) {
  const Tree type = table["type"];
  if (type.Is("EMPTY")) return {};
  if (type.Is("BASE_TABLE")) return NamedTable(table["qualified_name"]["path"].Texts());
  if (type.Is("SUBQUERY")) return Query(table["subquery"]["node"], outer);
  if (type.Is("TABLE_FUNCTION")) return TableFunction(table, outer);
  if (type.Is("EXPRESSION_LIST")) return Values(table, outer);
  if (type.Is("PIVOT")) return table["unpivot_names"] ? Unpivot(table, outer) : Pivot(table, outer);
  return UnknownTable(type.Is("SHOW_REF") ? "it describes a table"
                                          : "it has a kind of table that Weir cannot follow");
}

TracedTable Tracer::NamedTable(const std::vector<std::string>& name) {
  const bool may_be_common = name.size() == 1 || SameWord(name.at(0), "recurring");
  for (size_t i = common_tables_.size(); may_be_common && i-- > 0;) {
    if (SameWord(common_tables_[i].first, name.back())) return common_tables_[i].second;
  }
  return find_table_(name);
}

TracedTable Tracer::TableFunction(const Tree& table, Scope* outer) {
  const Tree call = table["function"];
  const std::string name = Lower(call["function_name"].Text());
  const TableFunctionKind kind = ClassifyTableFunction(name);
  if (kind == TableFunctionKind::kFileReader) return find_table_({});
  if (kind != TableFunctionKind::kGenerator || name == "summary")
    return UnknownTable(fmt::format("it calls {}()", name));

  Scope scope{.outer = outer};
  const Causes arguments = Operands(call["arguments"], scope);
  TracedTable traced;
  traced.rows.AddAsFilter(arguments);
  if (IsOneOf(name, "unnest range generate_series")) {
    const TracedColumn list = Value(call.Argument(0), scope);
    const bool is_list = list.form == TracedColumn::Form::kList;
    TracedColumn& column = traced.columns.emplace_back(is_list ? list.members.at(0)
                                                               : TracedColumn{.causes = arguments});
    column.name = NameOf(table);
    if (!table["column_name_alias"]) column.synonym = name;
  } else if (IsOneOf(name, "json_each json_tree")) {
    for (const std::string& column : Split("key value type atom id parent fullkey path", ' '))
      traced.columns.push_back({column, arguments});
  } else {
    traced.columns.push_back({.causes = arguments, .rest = Rest()});
  }
  if (table["with_ordinality"].Is("WITH_ORDINALITY"))
    traced.columns.push_back({"ordinality", arguments});
  return traced;
}

TracedTable Tracer::Values(const Tree& table, Scope* outer) {
  Scope scope{.outer = outer};
  TracedTable traced;
  for (const Tree& row : table["values"].Items()) {
    const std::vector<Tree> values = row.Items();
    for (size_t i = 0; i < values.size(); ++i) {
      const TracedColumn value = Value(values[i], scope);
      i < traced.columns.size() ? Merge(traced.columns[i], value) : traced.columns.push_back(value);
      traced.columns[i].name = fmt::format("col{}", i);
    }
  }
  return traced;
}

}  // namespace weir::sql::lineage
