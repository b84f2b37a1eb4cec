#include "sql/increments/known_columns.h"

#include <set>

#include "base/text.h"
#include "sql/increments/syntax.h"

namespace weir::sql::increments {
namespace {

bool NamesColumn(const Json& name, const KnownColumn& column) {
  if (name.is_string()) return SameWord(name.get<std::string>(), column.name);
  return SameWord(Text(name, "column"), column.name) &&
         (!name.contains("table") || SameWord(Text(name, "table"), column.table));
}

void ExpandStar(const Json& star, const KnownColumns& from, KnownColumns& selected) {
  const std::string table = Lower(Text(star, "relation_name"));
  const bool has_hidden = std::ranges::any_of(from, &KnownColumn::is_hidden);
  // A name that is no table's is a struct's.
  if (star.contains("columns") || star.contains("expr") ||
      (has_hidden && star.contains("qualified_exclude_list")) ||
      (!table.empty() && std::ranges::count(from, table, &KnownColumn::table) == 0)) {
    return selected.push_back({.is_opaque = true});
  }
  for (KnownColumn column : from) {
    const auto names_it = [&](const Json& name) { return NamesColumn(name, column); };
    const bool is_left_out =
        table.empty() ? column.is_hidden : column.table != table && !column.is_opaque;
    if (is_left_out || std::ranges::any_of(Field(star, "exclude_list"), names_it) ||
        std::ranges::any_of(Field(star, "qualified_exclude_list"), names_it)) {
      continue;
    }
    for (const Json& replaced : Field(star, "replace_list")) {
      if (names_it(Field(replaced, "key"))) column.is_key = false;
    }
    for (const Json& renamed : Field(star, "rename_list")) {
      if (!names_it(Field(renamed, "key"))) continue;
      column.name = Lower(Text(renamed, "value"));
      break;
    }
    column.is_hidden = false;
    selected.push_back(std::move(column));
  }
}

bool MayHaveOtherNames(const Json& expression) {
  return HasClass(expression, "STAR") || HasClass(expression, "POSITIONAL_REFERENCE") ||
         IsOneOf(Text(expression, "function_name"), "unnest unlist");
}

std::set<std::string> SharedNames(const Json& join, const KnownColumns& left,
                                  const KnownColumns& right) {
  std::set<std::string> names;
  for (const Json& name : Field(join, "using_columns"))
    names.insert(Lower(name.get<std::string>()));
  for (const KnownColumn& column : left) {
    if (Text(join, "ref_type") == "NATURAL" &&
        std::ranges::count(right, column.name, &KnownColumn::name) > 0)
      names.insert(column.name);
  }
  return names;
}

}  // namespace

// Were the name in another table too, and not by USING, the query would not bind.
std::optional<size_t> Resolve(const KnownColumns& columns, const Json& expression) {
  const Json& names = Field(expression, "column_names");
  if (names.empty() || names.size() > 2) return std::nullopt;
  const std::string name = Lower(names.back().get<std::string>());
  const std::string table = names.size() == 2 ? Lower(names[0].get<std::string>()) : "";
  const auto claims_it = [&](const KnownColumn& column) {
    return table.empty() && column.is_shared && !column.is_hidden &&
           (column.is_opaque || column.name == name);
  };
  if (const auto shared = std::ranges::find_if(columns, claims_it); shared != columns.end()) {
    if (shared->is_opaque || std::ranges::count_if(columns, claims_it) > 1) return std::nullopt;
    return shared - columns.begin();
  }
  for (size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].name == name &&
        (table.empty() ? !columns[i].is_hidden : columns[i].table == table))
      return i;
  }
  return std::nullopt;
}

bool IsKey(const KnownColumns& columns, const Json& expression) {
  const std::optional<size_t> column = Resolve(columns, expression);
  return column && columns[*column].is_key;
}

bool HasOpaque(const KnownColumns& columns) {
  return std::ranges::any_of(columns, &KnownColumn::is_opaque);
}

void ForgetKeys(KnownColumns& columns) {
  for (KnownColumn& column : columns) column.is_key = false;
}

// DuckDB renames the second of two columns with one name, so nothing is known past an opaque one.
KnownColumns AsTable(KnownColumns columns, std::string_view table, const Json& aliases) {
  std::erase_if(columns, [](const KnownColumn& column) { return column.is_hidden; });
  std::set<std::string> taken;
  for (size_t i = 0; i < columns.size(); ++i) {
    KnownColumn& column = columns[i];
    if (i < aliases.size()) column.name = Lower(aliases[i].get<std::string>());
    if (column.is_opaque || (!column.name.empty() && !taken.insert(column.name).second)) {
      column = {.is_opaque = true};
      columns.resize(i + 1);
    }
    column.table = Lower(table);
    column.is_shared = false;
  }
  return columns;
}

KnownColumns ColumnsOfJoin(const Json& join, KnownColumns left, KnownColumns right) {
  const std::string_view type = Text(join, "join_type");
  const KnownColumn unknown_shared{.is_opaque = true, .is_shared = true};
  if (IsOneOf(type, "SEMI ANTI")) {
    if (join.contains("using_columns") || Text(join, "ref_type") == "NATURAL") {
      for (KnownColumn& column : left)
        column.is_shared |=
            SharedNames(join, left, right).contains(column.name) || column.is_opaque;
    }
    return left;
  }
  if (Text(join, "ref_type") == "NATURAL" && (HasOpaque(left) || HasOpaque(right)))
    return {unknown_shared};
  // The NULLs that an outer join adds come from every part.
  const bool keeps_left = IsOneOf(type, "INNER LEFT");
  if (!keeps_left) ForgetKeys(left);
  if (!IsOneOf(type, "INNER RIGHT")) ForgetKeys(right);
  const std::set<std::string> shared = SharedNames(join, left, right);
  for (KnownColumn& column : left) {
    if (column.is_hidden || !shared.contains(column.name)) continue;
    column.is_shared = true;
    if (!keeps_left) column = unknown_shared;
  }
  // The left column may be among opaque ones.
  for (const std::string& name : shared) {
    if (std::ranges::count(left, name, &KnownColumn::name) == 0) left.push_back(unknown_shared);
  }
  for (KnownColumn& column : right) {
    column.is_hidden |= shared.contains(column.name);
    left.push_back(std::move(column));
  }
  return left;
}

KnownColumns ColumnsOfSelect(const Json& select_list, const KnownColumns& from) {
  KnownColumns selected;
  for (const Json& item : select_list) {
    if (HasClass(item, "STAR")) {
      ExpandStar(item, from, selected);
    } else if (AnyExpression(item, MayHaveOtherNames)) {
      selected.push_back({.is_opaque = true});
    } else {
      std::string name(Text(item, "alias"));
      if (name.empty() && HasClass(item, "COLUMN_REF")) name = item["column_names"].back();
      selected.push_back({.name = Lower(name), .is_key = IsKey(from, item)});
    }
  }
  return selected;
}

const Json* FindAliased(const Json& select_list, const Json& expression) {
  const Json& names = Field(expression, "column_names");
  const Json* found = nullptr;
  for (const Json& item : select_list) {
    if (names.size() == 1 && SameWord(Text(item, "alias"), names[0].get<std::string>()))
      found = &item;
  }
  return found;
}

}  // namespace weir::sql::increments
