#include "team/contracts/contract_checks.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "base/json_text.h"
#include "base/text.h"
#include "editor/browsing.h"
#include "lang/literal.h"
#include "protocol/schema.h"

namespace weir::team {
namespace {

constexpr int kSampleRows = 10;

const Column* FindColumn(const ConfinedTable& data, const std::string& name) {
  const auto found = std::ranges::find_if(
      data.columns(), [&](const Column& column) { return SameWord(column.name, name); });
  return found != data.columns().end() ? &*found : nullptr;
}

const Column& RequireColumn(const ConfinedTable& data, const std::string& name) {
  const Column* column = FindColumn(data, name);
  if (column == nullptr) throw Error::Failed(fmt::format("there is no column '{}'", name));
  return *column;
}

// DECIMAL stands for any precision, and INT for INTEGER.
bool HasType(ConfinedTable& data, const Column& column, const std::string& type) {
  const std::string family = column.type.ends_with(')') ? Split(column.type, '(')[0] : column.type;
  if (type.empty() || SameWord(column.type, type) || SameWord(family, type)) return true;
  const Rows typed = data.AskGuarded(fmt::format("SELECT CAST(NULL AS {}\n)", type));
  return typed.columns.at(0).type == column.type;
}

std::string CheckColumns(ConfinedTable& data, const Rule& rule) {
  std::vector<std::string> problems;
  for (const Rule::Expected& expected : rule.schema) {
    const Column* column = FindColumn(data, expected.name);
    if (column == nullptr) {
      problems.push_back(expected.name + " is missing");
    } else if (!HasType(data, *column, expected.type)) {
      problems.push_back(
          fmt::format("{} is {}, not {}", column->name, column->type, expected.type));
    }
  }
  for (const Column& column : data.columns()) {
    const auto names_it = [&](const Rule::Expected& it) { return SameWord(it.name, column.name); };
    if (!rule.allow_others && std::ranges::none_of(rule.schema, names_it))
      problems.push_back(column.name + " is not in the contract");
  }
  return Join(problems, "; ");
}

std::string CheckRowCount(ConfinedTable& data, const Rule& rule) {
  const uint64_t rows = std::stoull(data.Ask("SELECT count(*) FROM data").rows.at(0)[0].value());
  const bool holds = (rule.min.empty() || rows >= std::stoull(rule.min)) &&
                     (rule.max.empty() || rows <= std::stoull(rule.max));
  return holds ? "" : "it has " + Counted(rows, "row");
}

// A time without a zone is in UTC, and a date lasts to its end.
std::string CheckFreshness(ConfinedTable& data, const Rule& rule, int64_t now) {
  constexpr int64_t kHour = 3'600'000;
  const Column& column = RequireColumn(data, rule.column);
  if (!protocol::IsTemporal(column))
    throw Error::Failed(fmt::format("{} is {}", column.name, column.type));
  const Row newest = data.Ask(fmt::format("SELECT epoch_ms(max({0})), max({0}) FROM data",
                                          lang::QuoteName(column.name)))
                         .rows.at(0);
  if (!newest[0]) return "it has no time";
  const int64_t at = std::stoll(newest[0].value()) + (column.type == "DATE" ? 24 * kHour : 0);
  return now - at <= rule.hours * kHour ? "" : "the newest is " + newest[1].value_or("");
}

std::string OutOfRange(const Column& column, const Rule& rule) {
  if (!protocol::IsNumeric(column) && !protocol::IsTemporal(column))
    throw Error::Failed(fmt::format("{} is {}, not a number or a time", column.name, column.type));
  const std::string name = lang::QuoteName(column.name);
  std::vector<std::string> ways;
  if (!rule.min.empty()) ways.push_back(name + " < " + editor::ComparedValue(column, rule.min));
  if (!rule.max.empty()) ways.push_back(name + " > " + editor::ComparedValue(column, rule.max));
  if (IsOneOf(column.type, "FLOAT DOUBLE")) ways.push_back("isnan(" + name + ")");
  return Join(ways, " OR ");
}

// The clause that keeps the rows that break a rule.
std::string Breaking(ConfinedTable& data, const Rule& rule) {
  std::vector<std::string> parts;
  if (rule.kind == Rule::Kind::kSql) {
    const Rows typed = data.AskGuarded(fmt::format("SELECT ({}\n) FROM data LIMIT 0", rule.sql));
    if (typed.columns.size() != 1 || typed.columns[0].type != "BOOLEAN")
      throw Error::Failed("it is not true or false, but " + typed.columns.at(0).type);
    return fmt::format("WHERE ({}\n) IS NOT TRUE", rule.sql);
  }
  if (rule.kind == Rule::Kind::kUnique) {
    for (const std::string& name : rule.columns)
      parts.push_back(lang::QuoteName(RequireColumn(data, name).name));
    return fmt::format(
        "SEMI JOIN (SELECT {0} FROM data GROUP BY ALL HAVING count(*) > 1) USING ({0})",
        Join(parts, ", "));
  }
  const Column& column = RequireColumn(data, rule.column);
  const std::string name = lang::QuoteName(column.name);
  if (rule.kind == Rule::Kind::kNotNull) return "WHERE " + name + " IS NULL";
  if (rule.kind == Rule::Kind::kRange) return "WHERE " + OutOfRange(column, rule);
  if (rule.kind == Rule::Kind::kPattern) {
    data.Ask(fmt::format("SELECT regexp_full_match('', {})", lang::QuoteText(rule.pattern)));
    return fmt::format("WHERE NOT regexp_full_match({}::VARCHAR, {})", name,
                       lang::QuoteText(rule.pattern));
  }
  for (const std::string& value : rule.values)
    parts.push_back(editor::ComparedValue(column, value));
  const bool is_typed = protocol::IsNumeric(column) || protocol::IsTemporal(column);
  return fmt::format("WHERE {}{} NOT IN ({})", name, is_typed ? "" : "::VARCHAR",
                     Join(parts, ", "));
}

void CheckRows(ConfinedTable& data, const Rule& rule, Finding& finding) {
  const std::string rows = "FROM data " + Breaking(data, rule);
  const auto ask = rule.kind == Rule::Kind::kSql ? &ConfinedTable::AskGuarded : &ConfinedTable::Ask;
  finding.rows = std::stoull((data.*ask)("SELECT count(*) " + rows).rows.at(0).at(0).value_or(""));
  if (finding.rows == 0) return;
  finding.message = Counted(finding.rows, "row") + (finding.rows == 1 ? " breaks it" : " break it");
  std::vector<std::string> keys;  // Rows that share a key are shown together.
  for (const std::string& name : rule.columns) keys.push_back(lang::QuoteName(name));
  finding.sample = (data.*ask)(fmt::format(
      "{}{}{} LIMIT {}", rows, keys.empty() ? "" : " ORDER BY ", Join(keys, ", "), kSampleRows));
}

void Check(ConfinedTable& data, const Rule& rule, int64_t now, Finding& finding) {
  try {
    if (rule.kind == Rule::Kind::kColumns) {
      finding.message = CheckColumns(data, rule);
    } else if (rule.kind == Rule::Kind::kRowCount) {
      finding.message = CheckRowCount(data, rule);
    } else if (rule.kind == Rule::Kind::kFreshness) {
      finding.message = CheckFreshness(data, rule, now);
    } else {
      CheckRows(data, rule, finding);
    }
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) throw;
    finding.message = "it could not be evaluated: " + Split(error.what(), '\n').at(0);
  }
}

// Cast, so that a text that is no such value fails here and not only at the first row.
std::string TypedValue(const Column& column, const std::string& text) {
  const std::string value = editor::ComparedValue(column, text);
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
  OutOfRange(*column, rule);
  const std::string is_empty = TypedValue(*column, first) + " > " + TypedValue(*column, last);
  if (data.Ask("SELECT " + is_empty).rows.at(0).at(0) == "true")
    throw Error::Failed("its minimum is above its maximum");
}

void JudgeSchema(ConfinedTable& data, const Rule& rule) {
  std::map<std::string, std::string> types;
  for (const Rule::Expected& expected : rule.schema) {
    if (expected.name.empty()) throw Error::Failed("a column has no name");
    const Column* column = FindColumn(data, expected.name);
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
    data.AskGuarded("SELECT count(*) FROM data " + Breaking(data, rule));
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
  const Column* column = knows_types ? FindColumn(data, rule.column) : nullptr;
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
    CheckFreshness(data, rule, 0);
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
      const Column* column = FindColumn(data, expected.name);
      try {
        if (column != nullptr && !HasType(data, *column, expected.type)) return true;
      } catch (const Error& error) {
        if (error.kind() == Error::Kind::kInterrupted) throw;  // Otherwise it is no type at all.
      }
    }
  }
  return false;
}

}  // namespace

std::vector<Finding> CheckRules(ConfinedTable& data, const std::vector<Rule>& rules, int64_t now) {
  std::vector<Finding> findings;
  for (size_t i = 0; i < rules.size(); ++i) {
    Finding finding{i, rules[i].Title(), rules[i].is_error};
    Check(data, rules[i], now, finding);
    if (!finding.message.empty()) findings.push_back(std::move(finding));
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
