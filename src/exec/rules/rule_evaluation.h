#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/rows.h"
#include "lang/rule.h"

// What a rule means, for the columns of a node and the contract of a datasource alike.

namespace weir::exec {

// The rows that rules are checked on. Its queries know them as the table `data`.
class RuleTable {
 public:
  RuleTable() = default;
  RuleTable(const RuleTable&) = delete;
  RuleTable& operator=(const RuleTable&) = delete;
  virtual ~RuleTable() = default;

  virtual const std::vector<Column>& columns() const = 0;
  // These throw an Error for a query that fails. The second is for one with a user's SQL in it.
  virtual Rows Ask(const std::string& sql) = 0;
  virtual Rows AskGuarded(const std::string& sql) { return Ask(sql); }
  // A query of the one column that a reference names.
  virtual std::string ReferredValues(const lang::Rule& rule);
  // Whether a time without a zone is in the worker's, and not in UTC.
  virtual bool HasLocalTimes() const { return false; }

  // In any letter case. Null when there is none.
  const Column* Find(const std::string& name) const;
};

// What the rows showed of a rule. It holds for as long as they are the same.
struct RuleOutcome {
  std::string failure;            // Why it could not be evaluated, with a hint on a second line.
  std::string breach;             // How it is broken, unless it is about the time.
  uint64_t rows = 0;              // That break it.
  Rows sample;                    // The first of those.
  std::optional<int64_t> newest;  // For freshness, in milliseconds since 1970.
  std::string newest_text;
  WEIR_FIELDS(failure, breach, rows, sample, newest, newest_text)

  // Empty when the rule holds at that time.
  std::string BreachAt(const lang::Rule& rule, int64_t now) const;
};

// All the rules on single rows, and on the newest time, take one scan together. Only a rule that is
// broken, or that compares rows with each other, costs another.
std::vector<RuleOutcome> EvaluateRules(RuleTable& data, const std::vector<lang::Rule>& rules,
                                       size_t sample_rows);

// These throw the reason why a rule cannot be evaluated.
// The condition on a row that breaks the rule.
std::string Breaking(RuleTable& data, const lang::Rule& rule);
std::string OutOfRange(const Column& column, const lang::Rule& rule);
void RequireTime(const Column& column);
const Column& RequireColumn(const std::vector<Column>& columns, const std::string& name);
// DECIMAL stands for any precision, and INT for INTEGER.
bool HasType(RuleTable& data, const Column& column, const std::string& type);

// What a user typed, as the constant to compare the column with.
std::string ComparedValue(const Column& column, const std::string& text);

}  // namespace weir::exec
