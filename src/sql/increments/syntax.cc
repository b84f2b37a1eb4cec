#include "sql/increments/syntax.h"

#include "base/text.h"
#include "sql/functions.h"

namespace weir::sql::increments {
namespace {

void DropPositions(Json& part) {
  if (part.is_object()) {
    part.erase("query_location");
    part.erase("query_location_length");
  }
  if (!part.is_structured()) return;
  for (Json& child : part) DropPositions(child);
}

template <class Part, class Visit>
void WalkExpressions(Part& part, const Visit& visit) {
  if (!part.is_structured() || (part.contains("class") && !visit(part))) return;
  for (auto child = part.begin(); child != part.end(); ++child) {
    if (part.is_array() || (child.key() != "subquery" && child.key() != "type_expr"))
      WalkExpressions(*child, visit);
  }
}

Json StarNode() {
  return {{"class", "STAR"}, {"type", "STAR"}};
}

}  // namespace

Json ParseQuery(const QueryServices& services, const std::string& sql) {
  Json root = Json::parse(services.parse(sql));
  if (Field(root, "statements").size() != 1) throw Indivisible("SQL that Weir cannot take apart");
  Json node = std::move(root["statements"][0]["node"]);
  DropPositions(node);
  return node;
}

std::string PrintQuery(const QueryServices& services, const Json& node) {
  return services.print(R"({"error":false,"statements":[{"node":)" + node.dump() + "}]}");
}

bool HasClass(const Json& expression, std::string_view name) {
  return Text(expression, "class") == name;
}

bool IsAggregateCall(const Json& expression) {
  return HasClass(expression, "FUNCTION") &&
         ShapeOfFunction(Text(expression, "function_name")) != Shape::kRowwise;
}

void ForEachExpression(Json& part, const std::function<bool(Json&)>& visit) {
  WalkExpressions(part, visit);
}

bool AnyExpression(const Json& part, const std::function<bool(const Json&)>& is_wanted) {
  bool is_found = false;
  WalkExpressions(part, [&](const Json& expression) {
    is_found = is_found || is_wanted(expression);
    return !is_found;
  });
  return is_found;
}

bool AnyOfClass(const Json& part, std::string_view name) {
  return AnyExpression(part, [&](const Json& expression) { return HasClass(expression, name); });
}

Json ColumnNode(const std::string& name) {
  return {{"class", "COLUMN_REF"}, {"type", "COLUMN_REF"}, {"column_names", Json::array({name})}};
}

Json IntegerNode(size_t value) {
  return {{"class", "CONSTANT"},
          {"type", "VALUE_CONSTANT"},
          {"literal", {{"kind", "INTEGER"}, {"text", std::to_string(value)}}}};
}

Json TableNode(const std::string& name) {
  return {{"type", "BASE_TABLE"},
          {"table_name", name},
          {"qualified_name", {{"path", Json::array({name})}}}};
}

Json SelectNode(Json select_list, Json from) {
  Json node = {{"type", "SELECT_NODE"},
               {"cte_map", Json::object()},
               {"aggregate_handling", "STANDARD_HANDLING"}};
  node["select_list"] = std::move(select_list);
  node["from_table"] = std::move(from);
  return node;
}

Json SelectAllOf(Json node) {
  Json from = {{"type", "SUBQUERY"}};
  from["subquery"]["node"] = std::move(node);
  return SelectNode(Json::array({StarNode()}), std::move(from));
}

bool SelectsAllUnchanged(const Json& node) {
  constexpr size_t kFieldsOfEverySelect = 5;
  return node.size() == kFieldsOfEverySelect &&
         Field(node, "select_list") == Json::array({StarNode()}) &&
         Text(node, "aggregate_handling") == "STANDARD_HANDLING";
}

}  // namespace weir::sql::increments
