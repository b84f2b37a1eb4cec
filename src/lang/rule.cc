#include "lang/rule.h"

#include <fmt/core.h>

#include "base/text.h"

namespace weir::lang {
namespace {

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
  if (kind == Kind::kColumns) return "the columns and their types";
  if (kind == Kind::kNotNull) return column + " is never NULL";
  if (kind == Kind::kUnique) return cut(Join(columns, ", ")) + " is unique";
  if (kind == Kind::kAcceptedValues) return column + " is one of " + cut(Join(values, ", "));
  if (kind == Kind::kRange) return column + " is " + Bounds(*this);
  if (kind == Kind::kPattern) return column + " matches " + cut(pattern);
  if (kind == Kind::kRowCount) return "the number of rows is " + Bounds(*this);
  if (kind == Kind::kReferences) return column + " is in " + other_table + "." + other_column;
  if (kind == Kind::kSql) return cut(sql);
  return fmt::format("the newest {} is at most {} old", column,
                     minutes % 60 == 0 ? Counted(static_cast<uint64_t>(minutes / 60), "hour")
                                       : Counted(static_cast<uint64_t>(minutes), "minute"));
}

}  // namespace weir::lang
