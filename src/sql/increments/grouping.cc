#include "sql/increments/grouping.h"

#include <set>

#include "base/text.h"
#include "sql/increments/syntax.h"

namespace weir::sql::increments {
namespace {

// Null unless the expression is an alias. A column of the same name comes first.
const Json* ItemNamedBy(const Json& expression, const Json& select, const KnownColumns& from) {
  const Json* item = FindAliased(Field(select, "select_list"), expression);
  if (item == nullptr || Resolve(from, expression)) return nullptr;
  if (HasOpaque(from)) throw Indivisible("GROUP BY a name that may be a column's or an alias");
  return item;
}

std::vector<Json> GroupsOfAll(const Json& select, const KnownColumns& from) {
  std::vector<Json> groups;
  for (const Json& item : Field(select, "select_list")) {
    const bool is_computed_later = AnyExpression(item, [&](const Json& part) {
      if (IsAggregateCall(part) || HasClass(part, "WINDOW")) return true;
      const Json* aliased = FindAliased(Field(select, "select_list"), part);
      return aliased != &item && ItemNamedBy(part, select, from) != nullptr;
    });
    if (is_computed_later) continue;
    if (AnyOfClass(item, "SUBQUERY") || AnyOfClass(item, "POSITIONAL_REFERENCE"))
      throw Indivisible("GROUP BY ALL with a subquery or a column's number");
    if (AnyOfClass(item, "COLUMN_REF")) groups.push_back(item);
  }
  return groups;
}

}  // namespace

bool IsGrouped(const Json& select) {
  return select.contains("group_sets") || select.contains("having") ||
         Text(select, "aggregate_handling") == "FORCE_AGGREGATES" ||
         std::ranges::any_of(kClausesAfterGroups, [&](const char* clause) {
           return AnyExpression(Field(select, clause), IsAggregateCall);
         });
}

void GroupInsteadOfDistinct(Json& select, const KnownColumns& from) {
  const Json& items = Field(select, "select_list");
  const Json& modifiers = Field(select, "modifiers");
  const auto is_no_group = [&](const Json& part) {
    return IsOneOf(Text(part, "class"), "STAR WINDOW SUBQUERY POSITIONAL_REFERENCE") ||
           IsOneOf(Text(part, "function_name"), "unnest unlist") ||
           (HasClass(part, "COLUMN_REF") && !Resolve(from, part));
  };
  if (modifiers.empty() || modifiers[0] != Json{{"type", "DISTINCT_MODIFIER"}} ||
      IsGrouped(select) || select.contains("qualify") || !AnyOfClass(items, "COLUMN_REF") ||
      AnyExpression(items, is_no_group) || AnyOfClass(modifiers, "WINDOW") ||
      std::ranges::any_of(items, [&](const Json& item) { return IsKey(from, item); })) {
    return;
  }
  select["aggregate_handling"] = "FORCE_AGGREGATES";
  select["modifiers"].erase(0);
  if (select["modifiers"].empty()) select.erase("modifiers");
}

std::vector<Json> GroupsOf(const Json& select, const KnownColumns& from) {
  const Json& items = Field(select, "select_list");
  if (AnyOfClass(items, "STAR")) throw Indivisible("* or COLUMNS beside GROUP BY or an aggregate");
  if (Text(select, "aggregate_handling") == "FORCE_AGGREGATES") return GroupsOfAll(select, from);
  std::vector<Json> groups;
  for (const Json& group : Field(select, "group_expressions")) {
    const Json& literal = Field(group, "literal");
    const Json* item = Text(literal, "kind") == "INTEGER"
                           ? &items.at(std::stoul(std::string(Text(literal, "text"))) - 1)
                           : ItemNamedBy(group, select, from);
    groups.push_back(item != nullptr ? *item : group);
  }
  // DuckDB may take two spellings of one expression for two groups, which are NULL in other rows.
  std::set<Json> seen;
  for (const Json& group : groups) {
    if (!seen.insert(Canonical(group, from)).second && Field(select, "group_sets").size() > 1)
      throw Indivisible("one expression twice in the grouping sets");
  }
  return groups;
}

Json Canonical(Json expression, const KnownColumns& from) {
  expression.erase("alias");
  ForEachExpression(expression, [&](Json& part) {
    if (const std::optional<size_t> column = Resolve(from, part)) part["column_names"] = *column;
    return !HasClass(part, "LAMBDA");  // Its parameters may hide columns.
  });
  return expression;
}

bool KeepGroupedKeys(const Json& select, KnownColumns& from) {
  if (std::ranges::none_of(from, &KnownColumn::is_key)) return false;
  const std::vector<Json> groups = GroupsOf(select, from);
  std::vector<bool> is_kept(from.size());
  for (size_t i = 0; i < groups.size(); ++i) {
    const std::optional<size_t> column = Resolve(from, groups[i]);
    const auto has_it = [&](const Json& set) { return std::ranges::count(set, Json(i)) > 0; };
    if (column && std::ranges::all_of(Field(select, "group_sets"), has_it)) is_kept[*column] = true;
  }
  for (size_t i = 0; i < from.size(); ++i) from[i].is_key = from[i].is_key && is_kept[i];
  return std::ranges::any_of(from, &KnownColumn::is_key);
}

}  // namespace weir::sql::increments
