// Expressions that stand for one value.

#include "base/text.h"
#include "sql/functions.h"
#include "sql/lineage/tracer.h"

namespace weir::sql::lineage {
namespace {

using Form = TracedColumn::Form;

bool TakesLambda(const Tree& call) {
  return call["function_name"].Is(
      "list_transform array_transform list_apply array_apply apply list_filter array_filter filter "
      "list_reduce array_reduce reduce");
}

// In `x.upper()`, what looks like the function's schema is its first argument.
std::vector<std::string> ReceiverOf(const Tree& call) {
  std::vector<std::string> path = call["qualified_name"]["path"].Texts();
  if (path.empty() || IsOneOf(path[0], "main system pg_catalog")) return {};
  path.pop_back();
  return path;
}

}  // namespace

TracedColumn Tracer::Value(const Tree& expression, Scope& scope) {
  const Tree kind = expression["class"];
  if (kind.Is("COLUMN_REF")) return Resolve(expression["column_names"].Texts(), scope);
  if (kind.Is("CONSTANT PARAMETER TYPE")) return {.form = Form::kScalar};
  if (kind.Is("FUNCTION")) return Call(expression, scope);
  if (kind.Is("WINDOW")) return Window(expression, scope);
  if (kind.Is("SUBQUERY")) return Subquery(expression, scope);
  if (kind.Is("LAMBDA") && expression["syntax_type"].Is("LAMBDA_KEYWORD"))
    return {.causes = Lambda(expression, scope)};
  if (kind.Is("STAR POSITIONAL_REFERENCE")) {
    TracedColumn value;
    if (expression["index"]) {
      value = ColumnAt(scope.qualified, expression["index"].Number() - 1);
    } else if (scope.expanding != nullptr && expression["columns"].Flag()) {
      value = *scope.expanding;
    } else {
      value.causes = CausesOf(Star(expression, scope));
    }
    if (!scope.is_in_aggregate) scope.unaggregated.Add(value.causes);
    return value;
  }
  const Tree children = expression["children"];
  if (expression["type"].Is("STRUCT_EXTRACT ARRAY_EXTRACT") && children.Item(1).IsString())
    return FieldOf(Value(children.Item(0), scope), std::vector{children.Item(1).Literal()});
  // What is left of LAMBDA is JSON's arrow.
  if (!kind.Is("OPERATOR CASE CAST COMPARISON CONJUNCTION BETWEEN COLLATE LAMBDA"))
    return UnknownColumn("it has a kind of expression that Weir cannot follow");
  const TracedColumn* expanding = scope.expanding;
  if (expression["type"].Is("OPERATOR_UNPACK")) scope.expanding = nullptr;
  TracedColumn value;
  for (const Tree& part : expression.Items()) value.causes.Add(Operands(part, scope));
  scope.expanding = expanding;
  return value;
}

Causes Tracer::Operands(const Tree& part, Scope& scope) {
  if (part["class"]) return Value(part, scope).causes;
  Causes causes;
  for (const Tree& item : part.Items()) causes.Add(Operands(item, scope));
  return causes;
}

TracedColumn Tracer::Call(const Tree& call, Scope& scope) {
  const std::string name = call["function_name"].Text();
  TracedColumn value;
  if (SameWord(name, "struct_extract") && call.Argument(1).IsString())
    return FieldOf(Value(call.Argument(0), scope), std::vector{call.Argument(1).Literal()});
  if (SameWord(name, "struct_pack") && ReceiverOf(call).empty()) {
    value.form = Form::kStruct;
    for (const Tree& argument : call["arguments"].Items()) {
      TracedColumn& field = value.members.emplace_back(Value(argument["expression"], scope));
      if (argument["name"]) field.name = argument["name"].Text();
      if (field.name.empty()) field.rest.emplace();  // *COLUMNS(…)
    }
    value.causes = CausesOf(value.members);
    return value;
  }
  const bool was_in_aggregate = scope.is_in_aggregate;
  scope.is_in_aggregate |= ShapeOfFunction(name) != Shape::kRowwise;
  value.causes = Arguments(call, scope);
  value.causes.AddAsFilter(Operands(call["filter"], scope));
  // In `quantile_cont(0.5) WITHIN GROUP (ORDER BY x)`, the values come from the ordering.
  const Causes order = Operands(call["order_bys"], scope);
  const bool is_ordered_set =
      IsOneOf(name, "quantile_cont quantile_disc mode") && value.causes.computed_from.empty();
  is_ordered_set ? value.causes.Add(order) : value.causes.AddAsFilter(order);
  scope.is_in_aggregate = was_in_aggregate;
  if (IsOneOf(name, "unnest unlist generate_subscripts regexp_split_to_table"))
    scope.rows.AddAsFilter(value.causes);
  return value;
}

Causes Tracer::Arguments(const Tree& call, Scope& scope) {
  Causes causes;
  const std::vector<std::string> receiver = ReceiverOf(call);
  if (!receiver.empty()) causes = Resolve(receiver, scope).causes;
  size_t position = receiver.empty() ? 0 : 1;
  for (const Tree& argument : call["arguments"].Items()) {
    const Tree expression = argument["expression"];
    const bool is_lambda = position++ == 1 && TakesLambda(call) && expression["class"].Is("LAMBDA");
    causes.Add(is_lambda ? Lambda(expression, scope) : Value(expression, scope).causes);
  }
  return causes;
}

Causes Tracer::Lambda(const Tree& lambda, Scope& scope) {
  std::vector<std::string>& parameters = scope.lambda_parameters;
  const size_t outer_parameters = parameters.size();
  parameters.push_back(lambda["lhs"]["column_names"].Item(0).Text());
  for (const Tree& argument : lambda["lhs"]["arguments"].Items())
    parameters.push_back(argument["expression"]["column_names"].Item(0).Text());
  Causes causes = Value(lambda["expr"], scope).causes;
  parameters.resize(outer_parameters);
  return causes;
}

TracedColumn Tracer::Window(const Tree& window, Scope& scope) {
  TracedColumn value{.causes = Arguments(window, scope)};
  const bool is_rank = window["function_name"].Is(
      "row_number rank dense_rank rank_dense percent_rank cume_dist ntile");
  for (const char* key : {"orders", "arg_orders"}) {
    const Causes order = Operands(window[key], scope);
    is_rank ? value.causes.Add(order) : value.causes.AddAsFilter(order);
  }
  for (const char* key : {"partitions", "filter_expr", "start_expr", "end_expr"})
    value.causes.AddAsFilter(Operands(window[key], scope));
  return value;
}

TracedColumn Tracer::Subquery(const Tree& subquery, Scope& scope) {
  TracedColumn value{.causes = Operands(subquery["child"], scope)};
  const TracedTable table = Query(subquery["subquery"]["node"], &scope);
  if (!subquery["subquery_type"].Is("EXISTS NOT_EXISTS")) value.causes.Add(CausesOf(table.columns));
  value.causes.AddAsFilter(table.rows);
  return value;
}

}  // namespace weir::sql::lineage
