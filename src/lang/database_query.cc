#include "lang/database_query.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include "base/text.h"
#include "sql/dialect_traits.h"
#include "sql/lexemes.h"
#include "sql/tokens.h"

namespace weir::lang {
namespace {

// `text` is YYYY-MM-DD, then optionally HH:MM, :SS, a fraction and an offset.
std::string TimeConstant(sql::Dialect dialect, const std::string& text) {
  using namespace std::chrono;
  const size_t zone = std::min(text.find_first_of("Z+-", 10), text.size());
  const std::string offset = ReplaceAll(text.substr(zone), ":", "");
  const auto number = [](std::string_view digits, size_t at, size_t size = 2) {
    return at < digits.size() ? std::stoi(std::string(digits.substr(at, size))) : 0;
  };
  const std::string_view local = std::string_view(text).substr(0, zone);
  const minutes ahead =
      (hours(number(offset, 1)) + minutes(number(offset, 3))) * (offset.starts_with('-') ? -1 : 1);
  const sys_seconds time =
      sys_days(year(number(local, 0, 4)) / number(local, 5) / number(local, 8)) +
      hours(number(local, 11)) + minutes(number(local, 14)) + seconds(number(local, 17)) - ahead;
  return sql::Constant(
      dialect, offset.empty() ? sql::ConstantKind::kTimestamp : sql::ConstantKind::kInstant,
      fmt::format("{:%Y-%m-%d %H:%M:%S}{}", fmt::gmtime(time.time_since_epoch().count()),
                  local.substr(std::min(local.find('.'), local.size()))));
}

// A date also compares rightly with text that has no time, which is how SQLite may hold one.
std::string PeriodConstant(sql::Dialect dialect, const Value& value) {
  const std::string_view zoned = sql::TraitsOf(dialect).spelling.local_instant;
  if (!zoned.empty()) return ReplaceAll(zoned, "{}", sql::QuoteText(dialect, value.instant));
  return value.text.find(':') == std::string::npos
             ? sql::Constant(dialect, sql::ConstantKind::kDate, value.text)
             : TimeConstant(dialect, value.text);
}

// The reference to a variable that `text` starts with.
std::optional<sql::Token> LeadingReference(std::string_view text) {
  if (!text.starts_with("{{")) return std::nullopt;
  const sql::Token token = sql::Lex(text.substr(0, text.find("}}") + 2)).at(0);
  const bool is_variable =
      token.kind == sql::Token::Kind::kReference && NamesVariable(token.Name());
  return is_variable ? std::optional(token) : std::nullopt;
}

}  // namespace

std::string ConstantOf(sql::Dialect dialect, const Value& value) {
  std::vector<std::string> items;
  switch (value.kind) {
    case Value::Kind::kNull:
      return "NULL";
    case Value::Kind::kNumber:
      return sql::Constant(dialect, sql::ConstantKind::kNumber, value.text);
    case Value::Kind::kBoolean:
      return sql::Constant(dialect, sql::ConstantKind::kBoolean, value.text);
    case Value::Kind::kDate:
      return sql::Constant(dialect, sql::ConstantKind::kDate, value.text);
    case Value::Kind::kTimestamp:
      return value.instant.empty() ? TimeConstant(dialect, value.text)
                                   : PeriodConstant(dialect, value);
    case Value::Kind::kList:
      for (const Value& item : value.items) items.push_back(ConstantOf(dialect, item));
      return items.empty() ? "NULL" : Join(items, ", ");
    default:
      return sql::QuoteText(dialect, value.text);
  }
}

std::optional<std::string> BindDatabaseQuery(sql::Dialect dialect, const Value& query,
                                             VariableResolver& variables, Problems& problems) {
  const std::string_view text = query.text;
  std::string bound;
  size_t copied = 0;
  for (const sql::Lexeme& lexeme : sql::Lex(dialect, text)) {
    if (lexeme.offset < copied) continue;
    const size_t braces = lexeme.text.find("{{");
    if (braces != std::string_view::npos && LeadingReference(lexeme.text.substr(braces))) {
      problems.AddError("quoted-reference", query.location,
                        "the query quotes a variable, which then binds no value",
                        "remove the quotes");
      return std::nullopt;
    }
    const std::optional<sql::Token> reference = LeadingReference(text.substr(lexeme.offset));
    if (!reference) continue;
    const Value* variable = variables.Find(reference->Name(), query.location);
    if (variable == nullptr) return std::nullopt;
    bound.append(text.substr(copied, lexeme.offset - copied))
        .append(" " + ConstantOf(dialect, *variable) + " ");
    copied = lexeme.offset + reference->text.size();
  }
  return bound.append(text.substr(copied));
}

}  // namespace weir::lang
