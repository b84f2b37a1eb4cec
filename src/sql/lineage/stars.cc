// Expressions that stand for several columns: stars, COLUMNS, and UNNEST of a struct.

#include <algorithm>
#include <cstdlib>

#include "base/text.h"
#include "sql/lineage/name_patterns.h"
#include "sql/lineage/tracer.h"

namespace weir::sql::lineage {
namespace {

using Form = TracedColumn::Form;

constexpr const char* kUnknownNames = "it picks among columns whose names are not known";

// The COLUMNS(…) for each of whose columns the expression is repeated.
Tree FindRepeated(const Tree& part) {
  if (part["class"].Is("STAR")) return part["columns"].Flag() ? part : Tree();
  if (part["class"].Is("SUBQUERY")) return FindRepeated(part["child"]);
  if (part["type"].Is("OPERATOR_UNPACK")) return {};
  for (const Tree& item : part.Items()) {
    if (Tree star = FindRepeated(item)) return star;
  }
  return {};
}

// The star of `* LIKE 'a%'` and its kin.
Tree StarOfPattern(const Tree& expression) {
  if (expression["type"].Is("OPERATOR_NOT")) return StarOfPattern(expression["children"].Item(0));
  const Tree star = expression.Argument(0);
  const bool is_one =
      star["class"].Is("STAR") && !star["columns"].Flag() && expression.Argument(1).IsString();
  return is_one ? star : Tree();
}

template <class Test>
Columns Pick(const Columns& columns, const Test& test) {
  Columns picked;
  for (const TracedColumn& column : columns) {
    if (column.name.empty()) return UnknownTable(kUnknownNames).columns;
    const std::optional<bool> is_taken = test(column.name);
    if (!is_taken) return UnknownTable("it picks columns in a way that Weir cannot follow").columns;
    if (*is_taken) picked.push_back(column);
  }
  return picked;
}

// By what stands in COLUMNS(…).
std::optional<bool> IsPicked(const Tree& by, const std::string& name) {
  if (by.IsString()) return HasMatch(by.Literal(), name);
  if (by["function_name"].Is("list_filter") && by.Argument(0)["class"].Is("STAR"))
    return Holds(by.Argument(1)["expr"], name);
  if (StarOfPattern(by)) return Holds(by, name);
  if (!by["function_name"].Is("list_value")) return std::nullopt;
  for (const Tree& argument : by["arguments"].Items()) {
    if (!argument["expression"].IsString()) return std::nullopt;
    if (SameWord(argument["expression"].Literal(), name)) return true;
  }
  return false;
}

// The star whose columns COLUMNS(…) picks from, if it has one of its own.
Tree InnerStar(const Tree& by) {
  return by["function_name"].Is("list_filter") && by.Argument(0)["class"].Is("STAR")
             ? by.Argument(0)
             : StarOfPattern(by);
}

Columns FieldsOf(const TracedColumn& column) {
  if (column.form == Form::kStruct) return column.members;
  return {{.causes = column.causes, .rest = Rest()}};
}

void AddFields(const TracedColumn& column, size_t depth, Columns& fields) {
  for (const TracedColumn& field : FieldsOf(column)) {
    const bool may_nest =
        !field.rest && (field.form == Form::kStruct || field.form == Form::kUnknown);
    depth > 1 && may_nest ? AddFields(field, depth - 1, fields) : fields.push_back(field);
  }
}

// How many levels an UNNEST takes apart. Nothing when it has other options.
std::optional<size_t> DepthOf(const Tree& unnest) {
  size_t depth = 1;
  for (const Tree& argument : unnest["arguments"].Items()) {
    const std::string value = argument["expression"].Literal();
    if (argument["name"].Is("max_depth") && !value.empty())
      return std::strtoul(value.c_str(), nullptr, 10);
    if (argument["name"].Is("recursive") && IsOneOf(value, "true false")) {
      depth = SameWord(value, "true") ? SIZE_MAX : 1;
    } else if (argument["name"]) {
      return std::nullopt;
    }
  }
  return depth;
}

// Puts `column` in the place of `name`, which may be among the rest.
void Substitute(Columns& columns, const std::string& name, TracedColumn column) {
  if (const TracedColumn* known = FindNamed(columns, name)) {
    columns[static_cast<size_t>(known - columns.data())] = std::move(column);
  } else {
    Exclude(columns, name);
    columns.push_back(std::move(column));
  }
}

}  // namespace

Columns Tracer::Expand(const Tree& expression, Scope& scope) {
  const std::string alias = expression["alias"].Text();
  const Tree pattern = StarOfPattern(expression);
  const bool is_star = pattern || expression["class"].Is("STAR");
  const Tree star = pattern ? pattern : is_star ? expression : FindRepeated(expression);
  if (!star) return Spread(expression, alias, scope);

  Columns columns = Star(star, scope);
  if (pattern)
    columns = Pick(columns, [&](const std::string& name) { return Holds(expression, name); });
  Columns expanded;
  for (TracedColumn& column : columns) {
    if (!alias.empty() && column.name.empty()) return UnknownTable(kUnknownNames).columns;
    if (!alias.empty()) column.name = FillAlias(alias, star["expr"].Literal(), column.name);
    if (is_star) {
      const auto is_it = [&](const Tree& it) { return SameWord(it["key"].Text(), column.name); };
      if (std::ranges::none_of(star["replace_list"].Items(), is_it))
        scope.unaggregated.Add(column.causes);
      expanded.push_back(column);
      continue;
    }
    scope.expanding = &column;
    for (TracedColumn& value : Spread(expression, column.name, scope)) {
      if (column.rest) value.rest = column.rest;
      expanded.push_back(std::move(value));
    }
    scope.expanding = nullptr;
  }
  return expanded;
}

Columns Tracer::Star(const Tree& star, Scope& scope) {
  Columns columns = scope.columns;
  if (const std::string table = star["relation_name"].Text(); !table.empty()) {
    columns = ColumnsOfTable(scope, table);
    if (columns.empty()) columns = FieldsOf(Resolve({table}, scope));
  }
  Adjust(star, columns, scope);
  const Tree by = star["expr"];
  if (!by) return columns;
  if (const Tree inner = InnerStar(by)) columns = Star(inner, scope);
  return Pick(columns, [&](const std::string& name) { return IsPicked(by, name); });
}

// EXCLUDE, REPLACE and RENAME.
void Tracer::Adjust(const Tree& star, Columns& columns, Scope& scope) {
  for (const std::string& name : star["exclude_list"].Texts()) Exclude(columns, name);
  for (const Tree& excluded : star["qualified_exclude_list"].Items()) {
    const std::string name = excluded["column"].Text();
    const std::string table = excluded["table"].Text();
    std::erase_if(columns, [&](const TracedColumn& column) {
      return SameWord(column.table, table) && SameWord(column.name, name);
    });
    for (TracedColumn& column : columns) {
      if (column.rest && SameWord(column.table, table)) column.rest->excluded.push_back(name);
    }
  }
  for (const Tree& entry : star["replace_list"].Items()) {
    TracedColumn value = Value(entry["value"], scope);
    value.name = entry["key"].Text();
    Substitute(columns, entry["key"].Text(), std::move(value));
  }
  const Columns before = columns;  // Two names may be swapped.
  for (const Tree& entry : star["rename_list"].Items()) {
    const std::string name = entry["key"]["column"].Text();
    const std::string table = entry["key"]["table"].Text();
    bool is_known = false;
    for (size_t i = 0; i < before.size(); ++i) {
      if (!SameWord(before[i].name, name) || (!table.empty() && !SameWord(before[i].table, table)))
        continue;
      columns[i].name = entry["value"].Text();
      is_known = true;
    }
    if (is_known) continue;
    columns.push_back(table.empty() ? Resolve({name}, scope) : Resolve({table, name}, scope));
    columns.back().name = entry["value"].Text();
    for (TracedColumn& column : columns) {
      if (column.rest) column.rest->excluded.push_back(name);
    }
  }
}

// One column with this name, or with the expression's own if it is empty; or a struct's fields.
Columns Tracer::Spread(const Tree& expression, const std::string& name, Scope& scope) {
  if (!expression["function_name"].Is("unnest unlist") || expression["schema"]) {
    TracedColumn value = Value(expression, scope);
    const bool is_named = expression["class"].Is("COLUMN_REF POSITIONAL_REFERENCE");
    if (!name.empty() || !is_named) value.name = name;
    return {value};
  }
  TracedColumn value = Value(expression.Argument(0), scope);
  if (value.form != Form::kStruct) scope.rows.AddAsFilter(value.causes);
  const std::optional<size_t> levels = DepthOf(expression);
  if (!levels) return FieldsOf({.causes = value.causes});
  size_t depth = *levels;
  for (; depth > 0 && value.form == Form::kList; --depth) value = TracedColumn(value.members.at(0));
  // The fields of a struct ignore an alias, so what has one is taken for a list.
  const bool is_list = value.form == Form::kUnknown && *levels == 1 && !name.empty();
  if (depth == 0 || value.form == Form::kScalar || is_list) {
    value.name = name;
    return {value};
  }
  Columns fields;
  AddFields(value, depth, fields);
  return fields;
}

}  // namespace weir::sql::lineage
