#include "exec/rules/rule_evaluation.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <utility>

#include "base/diagnostic.h"
#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"

namespace weir::exec {
namespace {

using lang::Rule;

std::string CheckColumns(RuleTable& data, const Rule& rule) {
  std::vector<std::string> problems;
  for (const Rule::Expected& expected : rule.schema) {
    const Column* column = data.Find(expected.name);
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

bool HasRowCount(const Rule& rule, uint64_t rows) {
  return (rule.min.empty() || rows >= std::stoull(rule.min)) &&
         (rule.max.empty() || rows <= std::stoull(rule.max));
}

// A date lasts to its end.
std::string NewestTime(RuleTable& data, const Rule& rule) {
  const Column& column = RequireColumn(data.columns(), rule.column);
  RequireTime(column);
  const std::string newest = "max(" + lang::QuoteName(column.name) + ")";
  std::string instant = column.type == "DATE" ? "(" + newest + " + 1)" : newest;
  if (data.HasLocalTimes() && !column.type.ends_with("ZONE")) instant += "::TIMESTAMP::TIMESTAMPTZ";
  return fmt::format("epoch_ms({}), {}", instant, newest);
}

class RuleEvaluator {
 public:
  RuleEvaluator(RuleTable& data, const std::vector<Rule>& rules, size_t sample_rows)
      : data_(data), rules_(rules), sample_rows_(sample_rows), outcomes_(rules.size()) {}

  std::vector<RuleOutcome> Run() && {
    std::vector<Aggregate> together;
    for (size_t i = 0; i < rules_.size(); ++i) {
      Try(i, [&] {
        if (std::string sql = AggregateOf(rules_[i]); !sql.empty()) together.push_back({i, sql});
      });
    }
    Scan(together);
    for (size_t i = 0; i < rules_.size(); ++i) Try(i, [&] { Finish(rules_[i], outcomes_[i]); });
    return std::move(outcomes_);
  }

 private:
  struct Aggregate {
    size_t rule = 0;
    std::string sql;
  };

  void Try(size_t rule, const std::function<void()>& step) {
    try {
      if (outcomes_[rule].failure.empty()) step();
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      outcomes_[rule].failure =
          Split(error.what(), '\n').at(0) + "\n" + error.diagnostics().at(0).hint;
    }
  }

  // What the rule needs of the one scan; empty for nothing.
  std::string AggregateOf(const Rule& rule) {
    switch (rule.kind) {
      case Rule::Kind::kNotNull:
      case Rule::Kind::kAcceptedValues:
      case Rule::Kind::kRange:
      case Rule::Kind::kPattern:
        return "count(*) FILTER (WHERE " + Breaking(data_, rule) + ")";
      case Rule::Kind::kRowCount:
        return "count(*)";
      case Rule::Kind::kFreshness:
        return NewestTime(data_, rule);
      default:
        return {};
    }
  }

  void Scan(const std::vector<Aggregate>& aggregates) {
    if (aggregates.empty()) return;
    if (aggregates.size() == 1) return Try(aggregates[0].rule, [&] { ReadScan(aggregates); });
    try {
      ReadScan(aggregates);
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      // To find out whose failure it is.
      const auto middle = aggregates.begin() + std::ssize(aggregates) / 2;
      Scan({aggregates.begin(), middle});
      Scan({middle, aggregates.end()});
    }
  }

  void ReadScan(const std::vector<Aggregate>& aggregates) {
    std::vector<std::string> list;
    for (const Aggregate& aggregate : aggregates) list.push_back(aggregate.sql);
    const Row row = data_.Ask("SELECT " + Join(list, ", ") + " FROM data").rows.at(0);
    size_t next = 0;
    for (const Aggregate& aggregate : aggregates) {
      RuleOutcome& outcome = outcomes_[aggregate.rule];
      const std::optional<std::string>& value = row.at(next++);
      if (rules_[aggregate.rule].kind == Rule::Kind::kFreshness) {
        if (value) outcome.newest = std::stoll(*value);
        outcome.newest_text = row.at(next++).value_or("");
      } else {
        outcome.rows = std::stoull(value.value_or("0"));
      }
    }
  }

  // What follows FROM in a query of the rows that break the rule.
  std::string BrokenRows(const Rule& rule) {
    if (rule.kind == Rule::Kind::kReferences) {
      return fmt::format(
          "data ANTI JOIN ({0}) other(value) ON data.{1} = other.value WHERE data.{1} IS NOT NULL",
          data_.ReferredValues(rule),
          lang::QuoteName(RequireColumn(data_.columns(), rule.column).name));
    }
    if (rule.kind != Rule::Kind::kUnique) return "data WHERE " + Breaking(data_, rule);
    return fmt::format(
        "data SEMI JOIN (SELECT {0} FROM data GROUP BY ALL HAVING count(*) > 1) USING ({0})",
        KeyOf(rule));
  }

  std::string KeyOf(const Rule& rule) const {
    std::vector<std::string> names;
    for (const std::string& name : rule.columns)
      names.push_back(lang::QuoteName(RequireColumn(data_.columns(), name).name));
    return Join(names, ", ");
  }

  void Finish(const Rule& rule, RuleOutcome& outcome) {
    if (rule.kind == Rule::Kind::kColumns) {
      outcome.breach = CheckColumns(data_, rule);
    } else if (rule.kind == Rule::Kind::kRowCount) {
      const uint64_t rows = std::exchange(outcome.rows, 0);
      if (!HasRowCount(rule, rows)) outcome.breach = "it has " + Counted(rows, "row");
    } else if (rule.kind != Rule::Kind::kFreshness) {
      FinishRows(rule, outcome);
    }
  }

  void FinishRows(const Rule& rule, RuleOutcome& outcome) {
    const bool is_users = rule.kind == Rule::Kind::kSql;
    const auto ask = [&](const std::string& sql) {
      return is_users ? data_.AskGuarded(sql) : data_.Ask(sql);
    };
    const std::string rows = "FROM " + BrokenRows(rule);
    if (AggregateOf(rule).empty())
      outcome.rows = std::stoull(ask("SELECT count(*) " + rows).rows.at(0).at(0).value_or(""));
    if (outcome.rows == 0) return;
    outcome.breach =
        Counted(outcome.rows, "row") + (outcome.rows == 1 ? " breaks it" : " break it");
    // Rows that share a key are shown together.
    const std::string order = rule.columns.empty() ? "" : " ORDER BY " + KeyOf(rule);
    outcome.sample = {data_.columns(),
                      ask(fmt::format("{}{} LIMIT {}", rows, order, sample_rows_)).rows};
  }

  RuleTable& data_;
  const std::vector<Rule>& rules_;
  size_t sample_rows_;
  std::vector<RuleOutcome> outcomes_;
};

}  // namespace

std::string RuleTable::ReferredValues(const Rule& /*rule*/) {
  throw Error::Failed("there is no other table here");
}

const Column* RuleTable::Find(const std::string& name) const {
  const auto found = std::ranges::find_if(
      columns(), [&](const Column& column) { return SameWord(column.name, name); });
  return found != columns().end() ? &*found : nullptr;
}

std::string RuleOutcome::BreachAt(const Rule& rule, int64_t now) const {
  constexpr int64_t kMinute = 60'000;
  if (!failure.empty()) return "it could not be evaluated: " + Split(failure, '\n')[0];
  if (rule.kind != Rule::Kind::kFreshness) return breach;
  if (!newest) return "it has no time";
  return now - *newest <= rule.minutes * kMinute ? "" : "the newest is " + newest_text;
}

std::vector<RuleOutcome> EvaluateRules(RuleTable& data, const std::vector<Rule>& rules,
                                       size_t sample_rows) {
  return RuleEvaluator(data, rules, sample_rows).Run();
}

std::string Breaking(RuleTable& data, const Rule& rule) {
  if (rule.kind == Rule::Kind::kSql) {
    const Rows typed = data.AskGuarded(fmt::format("SELECT ({}\n) FROM data LIMIT 0", rule.sql));
    if (typed.columns.size() != 1 || typed.columns[0].type != "BOOLEAN")
      throw Error::Failed("it is not true or false, but " + typed.columns.at(0).type);
    return fmt::format("({}\n) IS NOT TRUE", rule.sql);
  }
  const Column& column = RequireColumn(data.columns(), rule.column);
  const std::string name = lang::QuoteName(column.name);
  if (rule.kind == Rule::Kind::kNotNull) return name + " IS NULL";
  if (rule.kind == Rule::Kind::kRange) return OutOfRange(column, rule);
  if (rule.kind == Rule::Kind::kPattern)
    return fmt::format("NOT regexp_full_match({}::VARCHAR, {})", name,
                       lang::QuoteText(rule.pattern));
  std::vector<std::string> values;
  for (const std::string& value : rule.values) values.push_back(ComparedValue(column, value));
  const bool is_typed = protocol::IsNumeric(column) || protocol::IsTemporal(column);
  return fmt::format("{}{} NOT IN ({})", name, is_typed ? "" : "::VARCHAR", Join(values, ", "));
}

std::string OutOfRange(const Column& column, const Rule& rule) {
  if (!protocol::IsNumeric(column) && !protocol::IsTemporal(column))
    throw Error::Failed(fmt::format("{} is {}, not a number or a time", column.name, column.type));
  const std::string name = lang::QuoteName(column.name);
  std::vector<std::string> ways;
  if (!rule.min.empty()) ways.push_back(name + " < " + ComparedValue(column, rule.min));
  if (!rule.max.empty()) ways.push_back(name + " > " + ComparedValue(column, rule.max));
  if (IsOneOf(column.type, "FLOAT DOUBLE")) ways.push_back("isnan(" + name + ")");
  return Join(ways, " OR ");
}

void RequireTime(const Column& column) {
  if (!protocol::IsTemporal(column))
    throw Error::Failed(fmt::format("{} is {}, not a time", column.name, column.type));
}

const Column& RequireColumn(const std::vector<Column>& columns, const std::string& name) {
  std::vector<std::string> names;
  for (const Column& column : columns) {
    if (SameWord(column.name, name)) return column;
    names.push_back(column.name);
  }
  throw Error::Failed(fmt::format("there is no column '{}'", name), Suggest(name, names));
}

bool HasType(RuleTable& data, const Column& column, const std::string& type) {
  const std::string family = column.type.ends_with(')') ? Split(column.type, '(')[0] : column.type;
  if (type.empty() || SameWord(column.type, type) || SameWord(family, type)) return true;
  const Rows typed = data.AskGuarded(fmt::format("SELECT CAST(NULL AS {}\n)", type));
  return typed.columns.at(0).type == column.type;
}

std::string ComparedValue(const Column& column, const std::string& text) {
  if (column.type == "DATE") return lang::QuoteText(text) + "::TIMESTAMP";
  if (!protocol::IsNumeric(column) || IsOneOf(column.type, "FLOAT DOUBLE"))
    return lang::QuoteText(text);
  const std::optional<Value> number = lang::Coerce(Value::Text(text), Value::Kind::kNumber);
  if (!number) throw Error::Refused(fmt::format("'{}' is not a number", text));
  return lang::Literal(*number);
}

}  // namespace weir::exec
