#include "sql/increments/partition_traits.h"

#include "base/text.h"
#include "sql/functions.h"
#include "sql/increments/syntax.h"

namespace weir::sql::increments {
namespace {

// For a key that has no row left, DuckDB takes any aggregate but a count to be NULL.
constexpr std::string_view kLateralAggregates =
    "count count_star sum avg mean min max any_value median quantile quantile_cont quantile_disc "
    "bool_and bool_or stddev stddev_samp stddev_pop variance var_samp var_pop";

bool SuitsExpression(const Json& expression) {
  const std::string_view name = Text(expression, "function_name");
  if (HasClass(expression, "SUBQUERY")) return false;
  if (IsAggregateCall(expression)) return IsOneOf(name, kLateralAggregates);
  return !HasClass(expression, "WINDOW") || expression.contains("orders") ||
         (IsOneOf(name, kLateralAggregates) && !Text(expression, "start").ends_with("_ROWS") &&
          !Text(expression, "end").ends_with("_ROWS"));
}

bool SuitsClause(const Json& part) {
  const std::string_view type = Text(part, "type");
  if (type == "JOIN") {
    return IsOneOf(Text(part, "ref_type"), "REGULAR CROSS") &&
           IsOneOf(Text(part, "join_type"), "INNER LEFT SEMI ANTI");
  }
  if (IsOneOf(type, "PIVOT SHOW_REF")) return false;
  if (!type.ends_with("_NODE")) return true;
  const Json& sets = Field(part, "group_sets");
  const bool has_plain_groups = sets.size() == 1 && !sets[0].empty();
  return type == "SELECT_NODE" && !part.contains("modifiers") && !part.contains("sample") &&
         (has_plain_groups || (sets.empty() && !part.contains("having")));
}

bool SuitsAll(const Json& part) {
  if (!part.is_structured()) return true;
  return (part.contains("class") ? SuitsExpression(part) : SuitsClause(part)) &&
         std::all_of(part.begin(), part.end(), SuitsAll);
}

bool TakesRowsAsTheyCome(const Json& part) {
  if (!part.is_structured()) return false;
  const std::string_view name = Text(part, "function_name");
  const Json& modifiers = Field(part, "modifiers");
  const auto has_modifier = [&](const auto& is_wanted) {
    return std::any_of(modifiers.begin(), modifiers.end(), is_wanted);
  };
  const bool picks_rows = has_modifier([](const Json& it) {
    return Text(it, "type").starts_with("LIMIT") || it.contains("distinct_on_targets");
  });
  return (HasClass(part, "WINDOW") && !SuitsExpression(part)) ||
         Text(part, "ref_type") == "POSITIONAL" ||
         (IsAggregateCall(part) && ShapeOfFunction(name) == Shape::kArbitrary &&
          !IsOneOf(name, "any_value arg_max arg_min argmax argmin max_by min_by mode") &&
          !Field(part, "order_bys").contains("orders")) ||
         (picks_rows && !has_modifier([](const Json& it) { return it.contains("orders"); })) ||
         std::any_of(part.begin(), part.end(), TakesRowsAsTheyCome);
}

}  // namespace

bool DependsOnRowOrder(std::string_view tree) {
  return TakesRowsAsTheyCome(Json::parse(tree));
}

bool SuitsLateralJoin(std::string_view tree) {
  const Json root = Json::parse(tree);
  return Field(root, "statements").size() == 1 && SuitsAll(root["statements"]);
}

}  // namespace weir::sql::increments
