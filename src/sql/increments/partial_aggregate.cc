#include "sql/increments/partial_aggregate.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/increments/syntax.h"

namespace weir::sql::increments {
namespace {

std::string GroupName(size_t group) {
  return fmt::format("weir group {}", group);
}

std::string AggregateName(size_t aggregate) {
  return fmt::format("\"weir aggregate {}\"", aggregate);
}

bool IsAverage(const Json& call) {
  return IsOneOf(Text(call, "function_name"), "avg mean");
}

void RequireMergeable(const Json& call) {
  const std::string name = Lower(Text(call, "function_name"));
  if (call.contains("distinct") && !IsOneOf(name, "min max bool_and bool_or"))
    throw Indivisible(name + "(DISTINCT …)");
  const size_t arguments = Field(call, "arguments").size() + call.count("schema");
  if (!IsOneOf(name, "count count_star count_if countif sum min max bool_and bool_or avg mean") ||
      arguments > 1 || call.contains("export_state")) {
    throw Indivisible("the aggregate " + name + "()");
  }
}

// The type for which DuckDB has the avg() that it takes. Empty when that rounds as it adds.
std::string ExactAverageType(const std::string& argument) {
  if (argument.starts_with("DECIMAL") || IsOneOf(argument, "SMALLINT INTEGER BIGINT HUGEINT"))
    return argument;
  if (IsOneOf(argument, "TINYINT UTINYINT USMALLINT UINTEGER")) return "BIGINT";
  return argument == "UBIGINT" ? "HUGEINT" : "";
}

// `type` is that of the result, or of the argument for an average.
std::string MergeSql(const Json& call, const std::string& partial, const std::string& type) {
  const std::string name = Lower(Text(call, "function_name"));
  if (IsOneOf(name, "min max bool_and bool_or")) return fmt::format("{}({})", name, partial);
  if (IsOneOf(name, "count count_star"))
    return fmt::format("CAST(coalesce(sum({}), 0) AS BIGINT)", partial);
  // DuckDB divides in its own way, with more digits than a DOUBLE has.
  if (IsAverage(call) && !ExactAverageType(type).empty()) {
    return fmt::format(
        "finalize(to_aggregate_state({{count: CAST(coalesce(sum({0}.count), 0) AS UBIGINT), "
        "value: coalesce(sum({0}.value), 0)}}, 'avg', ['{1}']))",
        partial, ExactAverageType(type));
  }
  if (IsAverage(call) || (type != "HUGEINT" && !type.starts_with("DECIMAL")))
    throw Indivisible(fmt::format("{}() of {} values, which is not exact", name, type));
  return fmt::format("sum({})", partial);
}

// The fields of what it makes are named after its arguments.
bool TakesNamesOfColumns(const Json& call) {
  return IsOneOf(Text(call, "function_name"),
                 "struct_pack struct_insert struct_update union_value") &&
         std::ranges::any_of(Field(call, "arguments"), [](const Json& argument) {
           return !argument.contains("name") && !Field(argument, "expression").contains("alias");
         });
}

void CopyField(const Json& from, const char* key, Json& to) {
  if (from.contains(key)) to[key] = from[key];
}

}  // namespace

PartialAggregate::PartialAggregate(Json& select, KnownColumns from)
    : select_(&select), from_(std::move(from)), groups_(GroupsOf(select, from_)) {
  for (const Json& group : groups_) {
    canonical_groups_.push_back(Canonical(group));
    if (Field(select, "group_sets").size() > 1 && !AnyOfClass(group, "COLUMN_REF"))
      throw Indivisible("a constant in a grouping set");
  }
  for (const char* clause : kClausesAfterGroups) {
    if (!select.contains(clause)) continue;
    ForEachExpression(select[clause], [&](Json& expression) {
      if (HasClass(expression, "POSITIONAL_REFERENCE")) throw Indivisible("a column's number");
      if (!IsAggregateCall(expression)) return true;
      RequireMergeable(expression);
      if (FindAggregate(expression) < aggregates_.size()) return false;
      aggregates_.emplace_back(expression).erase("alias");
      canonical_aggregates_.push_back(Canonical(expression));
      return false;
    });
  }
  if (groups_.empty() && aggregates_.empty()) throw Indivisible("a group without columns");
  RefuseUnclearNames();
}

size_t PartialAggregate::FindAggregate(const Json& call) const {
  return static_cast<size_t>(std::ranges::find(canonical_aggregates_, Canonical(call)) -
                             canonical_aggregates_.begin());
}

// Where an alias hides a grouped column, each clause has its own rule for which of them is meant.
void PartialAggregate::RefuseUnclearNames() const {
  const Json& items = Field(*select_, "select_list");
  const auto has_expression = [](const Json& modifier) {
    return AnyExpression(modifier, [](const Json& part) {
      return !IsOneOf(Text(part, "class"), "COLUMN_REF CONSTANT STAR");
    });
  };
  if (!select_->contains("having") && !select_->contains("qualify") &&
      !AnyOfClass(items, "SUBQUERY") && !has_expression(Field(*select_, "modifiers"))) {
    return;
  }
  for (const Json& group : groups_) {
    if (!HasClass(group, "COLUMN_REF")) continue;
    const std::string name = group["column_names"].back();
    const Json* item = FindAliased(items, ColumnNode(name));
    if (item != nullptr && Canonical(*item) != Canonical(group))
      throw Indivisible(fmt::format("the alias '{}', which is a grouped column's name", name));
  }
}

// The groups keep their aliases, which WHERE may use.
Json PartialAggregate::Partial() const {
  Json partial = SelectNode(groups_, Field(*select_, "from_table"));
  CopyField(*select_, "cte_map", partial);
  CopyField(*select_, "where_clause", partial);
  for (size_t i = 0; i < groups_.size(); ++i) {
    partial["group_expressions"].push_back(IntegerNode(i + 1));
    partial["group_sets"][0].push_back(i);
  }
  for (Json call : aggregates_) {
    if (IsAverage(call)) call["export_state"] = true;
    partial["select_list"].push_back(std::move(call));
  }
  return partial;
}

std::string PartialAggregate::KeptRows(const std::string& partial) const {
  std::vector<std::string> names;
  for (size_t i = 0; i < groups_.size(); ++i) names.push_back('"' + GroupName(i) + '"');
  std::vector<std::string> values = names;
  for (size_t i = 0; i < aggregates_.size(); ++i) {
    const std::string& name = names.emplace_back(AggregateName(i));
    values.push_back(
        IsAverage(aggregates_[i])
            ? fmt::format("CAST({0} AS STRUCT(count UBIGINT, value HUGEINT)) AS {0}", name)
            : name);
  }
  return fmt::format("SELECT {} FROM ({}) t({})", Join(values, ", "), partial, Join(names, ", "));
}

Json PartialAggregate::Probe() const {
  Json probe = *select_;
  probe.erase("modifiers");
  for (Json call : aggregates_) {
    if (IsAverage(call)) call["function_name"] = call["qualified_name"]["path"].back() = "min";
    probe["select_list"].push_back(std::move(call));
  }
  return probe;
}

// A column of the input that is left over fails to bind, so it cannot give a wrong result.
void PartialAggregate::Substitute(Json& part, const Json& merged) const {
  ForEachExpression(part, [&](Json& expression) {
    const auto group = std::ranges::find(canonical_groups_, Canonical(expression));
    Json replacement;
    if (IsAggregateCall(expression)) {
      replacement = merged.at(FindAggregate(expression));
    } else if (group != canonical_groups_.end() && AnyOfClass(expression, "COLUMN_REF")) {
      replacement = ColumnNode(GroupName(static_cast<size_t>(group - canonical_groups_.begin())));
    } else {
      if (TakesNamesOfColumns(expression))
        throw Indivisible("struct_pack() with an unnamed column");
      if (HasClass(expression, "LAMBDA")) throw Indivisible("a lambda that follows GROUP BY");
      return true;
    }
    CopyField(expression, "alias", replacement);
    expression = std::move(replacement);
    return false;
  });
}

void PartialAggregate::Merge(const std::string& table, const std::vector<Column>& probed,
                             const QueryServices& services) {
  Json& select = *select_;
  Json& items = select["select_list"];
  if (probed.size() != items.size() + aggregates_.size())
    throw Indivisible("unnest() beside an aggregate");
  std::string sql = "SELECT ";
  for (size_t i = 0; i < aggregates_.size(); ++i)
    sql += MergeSql(aggregates_[i], AggregateName(i), probed[items.size() + i].type) + ", ";
  const Json merged = ParseQuery(services, sql + "1")["select_list"];

  const auto substitute_unless_alias = [&](Json& expression) {
    if (FindAliased(items, expression) == nullptr) Substitute(expression, merged);
    return false;
  };
  if (select.contains("modifiers")) ForEachExpression(select["modifiers"], substitute_unless_alias);
  for (size_t i = 0; i < items.size(); ++i) items[i]["alias"] = probed[i].name;
  for (const char* clause : {"select_list", "having", "qualify"}) {
    if (select.contains(clause)) Substitute(select[clause], merged);
  }
  for (size_t i = 0; i < Field(select, "group_expressions").size(); ++i) {
    const auto first = std::ranges::find(canonical_groups_, canonical_groups_[i]);
    select["group_expressions"][i] =
        ColumnNode(GroupName(static_cast<size_t>(first - canonical_groups_.begin())));
  }
  select["from_table"] = TableNode(table);
  select.erase("where_clause");
}

}  // namespace weir::sql::increments
