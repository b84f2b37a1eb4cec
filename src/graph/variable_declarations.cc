#include "graph/variable_declarations.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/yaml.h"
#include "graph/value_fields.h"
#include "lang/literal.h"

namespace weir::graph {
namespace {

using Kind = Value::Kind;

VariableType TypeOf(const Value* value) {
  if (value == nullptr || value->IsMap()) return {};
  if (!value->IsList()) return {value->kind, false};
  const bool uniform = !value->items.empty() && std::ranges::all_of(value->items, [&](auto& item) {
    return item.IsScalar() && item.kind == value->items[0].kind;
  });
  return {uniform ? value->items[0].kind : Kind::kText, true};
}

lang::Variables ReadParameters(const std::vector<std::string>& parameters,
                               const Value& declarations) {
  std::vector<std::string> names;
  for (const Value& key : declarations.keys) names.push_back(key.text);
  lang::Variables given;
  for (const std::string& parameter : parameters) {
    const size_t equals = parameter.find('=');
    const std::string name = parameter.substr(0, equals);
    if (equals == std::string::npos) {
      throw Error::Refused(fmt::format("--param takes NAME=VALUE, not '{}'", parameter));
    }
    if (!Contains(names, name)) {
      throw Error::Refused(fmt::format("--param {}: the flow has no such variable", name),
                           Suggest(name, names));
    }
    given[name] = Value::Text(parameter.substr(equals + 1));
  }
  return given;
}

Value StandIn(const std::string& name, VariableType type, Problems& problems) {
  Value value = Value::Text("<" + name + ">");
  value.pending = true;
  return AsVariable(name, type, value, problems);
}

Value Declare(const Value& key, const Value& declaration, const Value* given, Flow& flow,
              Problems& problems) {
  const std::string& name = key.text;
  const Fields fields(declaration, "a variable", "type default environments from description label",
                      problems);
  const VariableType type =
      ReadVariableType(fields.Scalar("type"), fields.Any("default"), problems);
  const Value& environments = fields.Map("environments");
  // Values that this environment does not use are checked too.
  for (const Value& value : environments.items) {
    if (!value.IsNull()) AsVariable(name, type, value, problems);
  }
  const Value* fallback = fields.Any("default");
  Value value = fallback != nullptr ? AsVariable(name, type, *fallback, problems) : Value();

  if (given == nullptr) given = environments.Find(flow.environment);
  if (given != nullptr) return AsVariable(name, type, *given, problems);
  if (const Value* from = fields.Any("from")) {
    const Fields source(*from, "'from'", "node column", problems);
    const Value* node = source.RequiredScalar("node");
    const Value* column = source.RequiredScalar("column");
    if (node == nullptr || column == nullptr) return {};
    flow.computed_variables.push_back({name, type, *node, *column, {}});
    return StandIn(name, type, problems);
  }
  if (fallback == nullptr) {
    problems.AddError("missing-variable", key.location,
                      fmt::format("variable '{}' has no value in {}", name, flow.environment),
                      fmt::format("give it a default, or pass --param {}=VALUE", name));
  }
  return value;
}

}  // namespace

VariableType ReadVariableType(const Value* written, const Value* default_value,
                              Problems& problems) {
  if (written == nullptr) return TypeOf(default_value);
  std::string_view name = written->text;
  if (name == "list") return {TypeOf(default_value).kind, true};
  const bool is_list = name.starts_with("list<") && name.ends_with('>');
  if (is_list) name = Trim(name.substr(5, name.size() - 6));
  if (IsOneOf(name, "text string")) return {Kind::kText, is_list};
  if (IsOneOf(name, "number int float")) return {Kind::kNumber, is_list};
  if (IsOneOf(name, "boolean bool")) return {Kind::kBoolean, is_list};
  if (IsOneOf(name, "date")) return {Kind::kDate, is_list};
  if (IsOneOf(name, "timestamp")) return {Kind::kTimestamp, is_list};
  problems.AddError(
      "unknown-type", written->location, fmt::format("unknown variable type '{}'", written->text),
      Suggest(name, {"text", "number", "boolean", "date", "timestamp", "list<text>"}));
  return TypeOf(default_value);
}

std::string NameOf(VariableType type) {
  const std::string name = type.kind == Kind::kNumber      ? "number"
                           : type.kind == Kind::kBoolean   ? "boolean"
                           : type.kind == Kind::kDate      ? "date"
                           : type.kind == Kind::kTimestamp ? "timestamp"
                                                           : "text";
  return type.is_list ? "list<" + name + ">" : std::string(name);
}

Value AsVariable(const std::string& name, VariableType type, const Value& value,
                 Problems& problems) {
  std::vector<Value> items = type.is_list ? lang::ListItems(value) : std::vector{value};
  if (type.is_list && value.text.starts_with('[')) {
    const SourceFile text{"", value.text};
    Problems unused;
    const std::optional<Value> list = ParseYaml(text, unused);
    if (list && list->IsList()) items = list->items;
    for (Value& item : items) item.location = value.location;
  }
  for (Value& item : items) {
    std::optional<Value> coerced = lang::Coerce(item, type.kind);
    if (!coerced) {
      problems.AddError("invalid-value", item.location,
                        fmt::format("variable '{}' takes {}, not {}", name,
                                    lang::Describe(type.kind), lang::Describe(item)));
      return {};
    }
    item = std::move(*coerced);
  }
  if (!type.is_list) return items[0];
  return {.kind = Kind::kList, .items = std::move(items), .location = value.location};
}

void DeclareVariables(const Value& declarations, const std::vector<std::string>& parameters,
                      Flow& flow, Problems& problems) {
  const lang::Variables given = ReadParameters(parameters, declarations);
  for (size_t i = 0; i < declarations.keys.size(); ++i) {
    const Value& key = declarations.keys[i];
    if (!IsIdentifier(key.text)) {
      problems.AddError("invalid-name", key.location,
                        fmt::format("'{}' cannot name a variable", key.text),
                        "use letters, digits and underscores, and start with no digit");
    }
    const Value declaration = FullDeclaration(declarations.items[i]);
    const auto launch = given.find(key.text);
    flow.variables[key.text] = Declare(
        key, declaration, launch == given.end() ? nullptr : &launch->second, flow, problems);
  }
}

const Value& VariableDeclarations(const Fields& fields, Problems& problems) {
  const Value* params = fields.Any("params");
  if (params != nullptr && fields.Any("variables") != nullptr) {
    problems.AddError("duplicate-key", params->location,
                      "'params' is another name for 'variables'; use one of them");
  }
  return fields.Map(params != nullptr ? "params" : "variables");
}

Value FullDeclaration(const Value& written) {
  if (written.IsMap()) return written;
  return {.kind = Kind::kMap, .items = {written}, .keys = {Value::Text("default")}};
}

}  // namespace weir::graph
