#include "team/contracts/contract_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/json_text.h"
#include "base/text.h"
#include "exec/rules/rule_evaluation.h"
#include "lang/literal.h"
#include "protocol/schema.h"

namespace weir::team {
namespace {

// Cast, so that a text that is no such value fails here and not only at the first row.
std::string TypedValue(const Column& column, const std::string& text) {
  const std::string value = exec::ComparedValue(column, text);
  return value.ends_with('\'') ? value + "::" + column.type : value;
}

// `column` is null if its type is not known, and the bounds then say whether they are numbers.
void JudgeBounds(ConfinedTable& data, const Column* column, const Rule& rule) {
  const std::string& first = rule.min.empty() ? rule.max : rule.min;
  const std::string& last = rule.max.empty() ? rule.min : rule.max;
  const Column guessed{rule.column, lang::Coerce(Value::Text(first), Value::Kind::kNumber)
                                        ? "DOUBLE"
                                        : "TIMESTAMPTZ"};
  if (column == nullptr) column = &guessed;
  exec::OutOfRange(*column, rule);
  const std::string is_empty = TypedValue(*column, first) + " > " + TypedValue(*column, last);
  if (data.Ask("SELECT " + is_empty).rows.at(0).at(0) == "true")
    throw Error::Failed("its minimum is above its maximum");
}

void JudgeSchema(ConfinedTable& data, const Rule& rule) {
  std::map<std::string, std::string> types;
  for (const Rule::Expected& expected : rule.schema) {
    if (expected.name.empty()) throw Error::Failed("a column has no name");
    const Column* column = data.Find(expected.name);
    if (expected.type.empty() || IsOneOf(expected.type, "DECIMAL ENUM STRUCT MAP UNION")) continue;
    const std::string type =
        column != nullptr && SameWord(column->type, expected.type)
            ? column->type
            : data.AskGuarded(fmt::format("SELECT CAST(NULL AS {}\n)", expected.type))
                  .columns.at(0)
                  .type;
    if (types.emplace(Lower(expected.name), type).first->second != type)
      throw Error::Failed(expected.name + " is given two types");
  }
}

void JudgeExpression(ConfinedTable& data, const Rule& rule, bool knows_types) {
  const std::string alone = fmt::format("SELECT ({}\n) IS TRUE", rule.sql);
  try {
    data.AskGuarded("SELECT count(*) FROM data WHERE " + exec::Breaking(data, rule));
  } catch (const Error& error) {
    // A refusal is about the text alone, and a failure may be about the columns.
    const std::string_view why = error.what();
    const auto says = [&](const char* part) { return why.find(part) != std::string_view::npos; };
    // That bracket is the one that Breaking puts around the expression.
    if (says("near \")\"") && rule.sql.find(')') == std::string::npos)
      throw Error::Refused("syntax error at its end");
    const bool lacks_column = says("Referenced column") || says("does not have a column");
    if (error.kind() != Error::Kind::kFailed || (knows_types && !lacks_column)) throw;
    return;
  }
  std::optional<std::string> value;
  try {
    if (data.IsConstant(alone)) value = data.AskGuarded(alone).rows.at(0).at(0);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) throw;  // Otherwise it names a column.
  }
  if (value == "false") throw Error::Failed("it is never true");
}

// Throws the reason why no rows could keep the rule. A column that is not there may yet come.
void Judge(ConfinedTable& data, const Rule& rule, bool knows_types) {
  const Column* column = knows_types ? data.Find(rule.column) : nullptr;
  if (rule.kind == Rule::Kind::kColumns) {
    JudgeSchema(data, rule);
  } else if (rule.kind == Rule::Kind::kSql) {
    JudgeExpression(data, rule, knows_types);
  } else if (rule.kind == Rule::Kind::kPattern) {
    data.Ask(fmt::format("SELECT regexp_full_match('', {})", lang::QuoteText(rule.pattern)));
  } else if (rule.kind == Rule::Kind::kRange) {
    JudgeBounds(data, column, rule);
  } else if (rule.kind == Rule::Kind::kRowCount) {
    const Column count{"rows", "BIGINT"};
    JudgeBounds(data, &count, rule);
  } else if (column != nullptr && rule.kind == Rule::Kind::kFreshness) {
    exec::RequireTime(*column);
  } else if (column != nullptr && (protocol::IsNumeric(*column) || protocol::IsTemporal(*column))) {
    std::vector<std::string> values = {"NULL"};
    for (const std::string& value : rule.values) values.push_back(TypedValue(*column, value));
    if (values.size() > 1) data.Ask(fmt::format("SELECT len([{}])", Join(values, ", ")));
  }
}

// Whether a rule asks for a column in another type than it has, and so for rows of a new shape.
bool ChangesTypes(ConfinedTable& data, const std::vector<Rule>& contract) {
  for (const Rule& rule : contract) {
    for (const Rule::Expected& expected : rule.schema) {
      const Column* column = data.Find(expected.name);
      try {
        if (column != nullptr && !exec::HasType(data, *column, expected.type)) return true;
      } catch (const Error& error) {
        if (error.kind() == Error::Kind::kInterrupted) throw;  // Otherwise it is no type at all.
      }
    }
  }
  return false;
}

}  // namespace

std::vector<Finding> CheckRules(ConfinedTable& data, const std::vector<Rule>& rules, int64_t now) {
  constexpr size_t kSampleRows = 10;
  std::vector<exec::RuleOutcome> outcomes = exec::EvaluateRules(data, rules, kSampleRows);
  std::vector<Finding> findings;
  for (size_t i = 0; i < rules.size(); ++i) {
    exec::RuleOutcome& outcome = outcomes[i];
    std::string breach = outcome.BreachAt(rules[i], now);
    if (breach.empty()) continue;
    findings.push_back({i, rules[i].Title(), rules[i].is_error, std::move(breach),
                        std::move(outcome.sample), outcome.rows});
  }
  return findings;
}

void RequireKeepable(ConfinedTable& data, const std::vector<Rule>& contract,
                     const std::vector<Rule>& stored) {
  std::set<std::string> kept;
  for (const Rule& rule : stored) kept.insert(WriteContract({rule}));
  const bool knows_types = !ChangesTypes(data, contract);
  std::vector<Diagnostic> problems;
  for (size_t i = 0; i < contract.size(); ++i) {
    try {
      if (!kept.contains(WriteContract({contract[i]}))) Judge(data, contract[i], knows_types);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      problems.push_back(
          Diagnose("impossible-rule", {},
                   fmt::format("rule {}, '{}', can never hold: {}", i + 1, contract[i].Title(),
                               Split(error.what(), '\n').at(0))));
    }
  }
  if (!problems.empty()) throw Error(Error::Kind::kRefused, std::move(problems));
}

std::string ToJson(const std::vector<Finding>& findings) {
  using Json = nlohmann::ordered_json;
  Json list = Json::array();
  for (const Finding& finding : findings) {
    Json& json = list.emplace_back(Json{{"rule", finding.rule},
                                        {"title", finding.title},
                                        {"severity", finding.is_error ? "error" : "warning"},
                                        {"message", finding.message}});
    if (finding.sample.rows.empty()) continue;
    for (const Column& column : finding.sample.columns)
      json["sample"]["columns"].push_back({{"name", column.name}, {"type", column.type}});
    for (const Row& row : finding.sample.rows) {
      Json& cells = json["sample"]["rows"].emplace_back(Json::array());
      for (const std::optional<std::string>& cell : row)
        cells.push_back(cell ? Json(*cell) : Json());
    }
    json["sample"]["total"] = finding.rows;
  }
  return Dump(list);
}

}  // namespace weir::team
