#include "team/datasources/contract_rules.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/diagnostic.h"
#include "base/text.h"

namespace weir {
namespace {

using Json = nlohmann::ordered_json;

bool IsEmptyText(const Json& value) {
  return value.is_string() && value.get<std::string>().empty();
}

struct Shape {
  std::string_view needs;
  std::string_view takes;  // Besides.
};

const Shape& ShapeOf(const std::string& kind) {
  static const std::map<std::string, Shape> shapes = {{"columns", {"schema", "allow_others"}},
                                                      {"not_null", {"column"}},
                                                      {"unique", {"columns"}},
                                                      {"accepted_values", {"column values"}},
                                                      {"range", {"column", "min max"}},
                                                      {"pattern", {"column pattern"}},
                                                      {"row_count", {"", "min max"}},
                                                      {"freshness", {"column hours"}},
                                                      {"sql", {"sql"}}};
  const auto shape = shapes.find(kind);
  if (shape != shapes.end()) return shape->second;
  std::vector<std::string> kinds;
  for (const auto& entry : shapes) kinds.push_back(entry.first);
  throw Error::Refused(fmt::format("there is no kind '{}'", kind), Suggest(kind, kinds));
}

void CheckKeys(const Json& json, const std::string& kind) {
  const Shape& shape = ShapeOf(kind);
  for (const auto& [key, value] : json.items()) {
    if (!IsOneOf(key, "kind severity") && !IsOneOf(key, shape.needs) && !IsOneOf(key, shape.takes))
      throw Error::Refused(fmt::format("{} takes no '{}'", kind, key));
  }
  for (const std::string& key : Split(shape.needs, ' ')) {
    const Json value = json.value(key, Json());
    if (!key.empty() && (value.empty() || IsEmptyText(value)))
      throw Error::Refused(fmt::format("{} needs '{}'", kind, key));
  }
}

void CheckValues(const Rule& rule) {
  constexpr int64_t kMostHours = 1'000'000;
  if (IsOneOf(rule.kind, "range row_count") && rule.min.empty() && rule.max.empty())
    throw Error::Refused(rule.kind + " needs 'min', 'max' or both");
  if (rule.kind == "freshness" && (rule.hours < 1 || rule.hours > kMostHours))
    throw Error::Refused("'hours' is from 1 to 1,000,000");
  for (const std::string& count : {rule.min, rule.max}) {
    if (rule.kind == "row_count" &&
        (count.size() > 18 || count.find_first_not_of("0123456789") != std::string::npos))
      throw Error::Refused(fmt::format("'{}' is not a number of rows", count));
  }
}

Rule ReadRule(const Json& json) {
  using Texts = std::vector<std::string>;
  const std::string severity = json.value("severity", "error");
  if (severity != "error" && severity != "warning")
    throw Error::Refused("a severity is error or warning");
  Rule rule{.kind = json.at("kind"),
            .is_error = severity == "error",
            .allow_others = json.value("allow_others", false),
            .column = json.value("column", ""),
            .columns = json.value("columns", Texts()),
            .values = json.value("values", Texts()),
            .min = json.value("min", ""),
            .max = json.value("max", ""),
            .pattern = json.value("pattern", ""),
            .hours = json.value("hours", int64_t{0}),
            .sql = json.value("sql", "")};
  for (const Json& column : json.value("schema", Json::array()))
    rule.schema.push_back({column.at("name"), column.value("type", "")});
  CheckKeys(json, rule.kind);
  CheckValues(rule);
  return rule;
}

Json WriteRule(const Rule& rule) {
  Json schema = Json::array();
  for (const Rule::Expected& column : rule.schema) {
    schema.push_back({{"name", column.name}});
    if (!column.type.empty()) schema.back()["type"] = column.type;
  }
  const Json all = {{"schema", schema},      {"allow_others", rule.allow_others},
                    {"column", rule.column}, {"columns", rule.columns},
                    {"values", rule.values}, {"min", rule.min},
                    {"max", rule.max},       {"pattern", rule.pattern},
                    {"hours", rule.hours},   {"sql", rule.sql}};
  const Shape& shape = ShapeOf(rule.kind);
  Json json = {{"kind", rule.kind}, {"severity", rule.is_error ? "error" : "warning"}};
  for (const auto& [key, value] : all.items()) {
    if ((IsOneOf(key, shape.needs) || IsOneOf(key, shape.takes)) && !IsEmptyText(value))
      json[key] = value;
  }
  return json;
}

std::string Bounds(const Rule& rule) {
  if (rule.min.empty()) return "at most " + rule.max;
  return rule.max.empty() ? "at least " + rule.min : "from " + rule.min + " to " + rule.max;
}

}  // namespace

std::string Rule::Title() const {
  constexpr size_t kLongest = 120;
  const auto cut = [&](const std::string& text) {
    return std::string(Head(text, kLongest)) + (CountCharacters(text) > kLongest ? "…" : "");
  };
  if (kind == "columns") return "the columns and their types";
  if (kind == "not_null") return column + " is never NULL";
  if (kind == "unique") return cut(Join(columns, ", ")) + " is unique";
  if (kind == "accepted_values") return column + " is one of " + cut(Join(values, ", "));
  if (kind == "range") return column + " is " + Bounds(*this);
  if (kind == "pattern") return column + " matches " + cut(pattern);
  if (kind == "row_count") return "the number of rows is " + Bounds(*this);
  if (kind == "sql") return cut(sql);
  return fmt::format("the newest {} is at most {} old", column,
                     Counted(static_cast<uint64_t>(hours), "hour"));
}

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

}  // namespace weir
