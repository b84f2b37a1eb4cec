#include "team/contracts/contract_rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>

#include "base/diagnostic.h"
#include "base/text.h"

namespace weir::team {
namespace {

using Json = nlohmann::ordered_json;

bool IsEmptyText(const Json& value) {
  return value.is_string() && value.get<std::string>().empty();
}

struct RuleShape {
  std::string_view name;
  std::string_view needs;
  std::string_view takes;  // Besides.
};

// In the order of Rule::Kind. A contract sees no other table, so it has no references.
constexpr std::array<RuleShape, 9> kRuleShapes = {{
    {"columns", "schema", "allow_others"},
    {"not_null", "column"},
    {"unique", "columns"},
    {"accepted_values", "column values"},
    {"range", "column", "min max"},
    {"pattern", "column pattern"},
    {"row_count", "", "min max"},
    {"freshness", "column hours"},
    {"sql", "sql"},
}};

const RuleShape& ShapeOf(Rule::Kind kind) {
  return kRuleShapes.at(static_cast<size_t>(kind));
}

Rule::Kind RuleKindNamed(const std::string& name) {
  std::vector<std::string> names;
  for (const RuleShape& shape : kRuleShapes) {
    if (shape.name == name) return static_cast<Rule::Kind>(names.size());
    names.emplace_back(shape.name);
  }
  std::ranges::sort(names);
  throw Error::Refused(fmt::format("there is no kind '{}'", name), Suggest(name, names));
}

void CheckKeys(const Json& json, const RuleShape& shape) {
  for (const auto& [key, value] : json.items()) {
    if (!IsOneOf(key, "kind severity") && !IsOneOf(key, shape.needs) && !IsOneOf(key, shape.takes))
      throw Error::Refused(fmt::format("{} takes no '{}'", shape.name, key));
  }
  for (const std::string& key : Split(shape.needs, ' ')) {
    const Json value = json.value(key, Json());
    if (!key.empty() && (value.empty() || IsEmptyText(value)))
      throw Error::Refused(fmt::format("{} needs '{}'", shape.name, key));
  }
}

void CheckValues(const Rule& rule) {
  if ((rule.kind == Rule::Kind::kRange || rule.kind == Rule::Kind::kRowCount) && rule.min.empty() &&
      rule.max.empty())
    throw Error::Refused(fmt::format("{} needs 'min', 'max' or both", ShapeOf(rule.kind).name));
  for (const std::string& count : {rule.min, rule.max}) {
    if (rule.kind == Rule::Kind::kRowCount &&
        (count.size() > 18 || count.find_first_not_of("0123456789") != std::string::npos))
      throw Error::Refused(fmt::format("'{}' is not a number of rows", count));
  }
}

int64_t ReadHours(int64_t hours) {
  constexpr int64_t kMostHours = 1'000'000;
  if (hours < 1 || hours > kMostHours) throw Error::Refused("'hours' is from 1 to 1,000,000");
  return hours;
}

Rule ReadRule(const Json& json) {
  using Texts = std::vector<std::string>;
  const std::string severity = json.value("severity", "error");
  if (severity != "error" && severity != "warning")
    throw Error::Refused("a severity is error or warning");
  const std::string kind = json.at("kind");
  Rule rule{.is_error = severity == "error",
            .allow_others = json.value("allow_others", false),
            .column = json.value("column", ""),
            .columns = json.value("columns", Texts()),
            .values = json.value("values", Texts()),
            .min = json.value("min", ""),
            .max = json.value("max", ""),
            .pattern = json.value("pattern", ""),

            .sql = json.value("sql", "")};
  for (const Json& column : json.value("schema", Json::array()))
    rule.schema.push_back({column.at("name"), column.value("type", "")});
  rule.kind = RuleKindNamed(kind);
  CheckKeys(json, ShapeOf(rule.kind));
  CheckValues(rule);
  if (rule.kind == Rule::Kind::kFreshness) rule.minutes = ReadHours(json.at("hours")) * 60;
  return rule;
}

Json WriteRule(const Rule& rule) {
  Json schema = Json::array();
  for (const Rule::Expected& column : rule.schema) {
    schema.push_back({{"name", column.name}});
    if (!column.type.empty()) schema.back()["type"] = column.type;
  }
  const Json all = {{"schema", schema},
                    {"allow_others", rule.allow_others},
                    {"column", rule.column},
                    {"columns", rule.columns},
                    {"values", rule.values},
                    {"min", rule.min},
                    {"max", rule.max},
                    {"pattern", rule.pattern},
                    {"hours", rule.minutes / 60},
                    {"sql", rule.sql}};
  const RuleShape& shape = ShapeOf(rule.kind);
  Json json = {{"kind", shape.name}, {"severity", rule.is_error ? "error" : "warning"}};
  for (const auto& [key, value] : all.items()) {
    if ((IsOneOf(key, shape.needs) || IsOneOf(key, shape.takes)) && !IsEmptyText(value))
      json[key] = value;
  }
  return json;
}

}  // namespace

std::vector<Rule> ReadContract(const std::string& json) {
  constexpr size_t kMostRules = 500;
  constexpr size_t kLongest = size_t{1} << 20U;
  std::vector<Rule> rules;
  if (json.empty()) return rules;
  if (json.size() > kLongest) throw Error::Refused("a contract has at most 1 MB");
  const Json written = Json::parse(json).at("rules");
  if (!written.is_array() || written.size() > kMostRules)
    throw Error::Refused("'rules' is a list of at most 500");
  for (const Json& rule : written) {
    try {
      rules.push_back(ReadRule(rule));
    } catch (const Error& error) {
      throw Error::Refused(fmt::format("rule {}: {}", rules.size() + 1, error.what()),
                           error.diagnostics().at(0).hint);
    }
  }
  return rules;
}

std::string WriteContract(const std::vector<Rule>& rules) {
  Json written = Json::array();
  for (const Rule& rule : rules) written.push_back(WriteRule(rule));
  return Json{{"rules", written}}.dump();
}

}  // namespace weir::team
