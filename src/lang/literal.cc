#include "lang/literal.h"

#include <chrono>

#include "base/text.h"

namespace weir::lang {
namespace {

// Consumes `pattern`, in which 9 stands for any digit.
bool Take(std::string_view& text, std::string_view pattern) {
  const auto fits = [](char c, char wanted) {
    return wanted == '9' ? c >= '0' && c <= '9' : c == wanted;
  };
  if (!std::ranges::equal(text.substr(0, pattern.size()), pattern, fits)) return false;
  text.remove_prefix(pattern.size());
  return true;
}

bool IsDate(const std::string& text) {
  std::string_view rest = text;
  if (!Take(rest, "9999-99-99") || !rest.empty()) return false;
  return (std::chrono::year(std::stoi(text)) / std::stoi(text.substr(5)) /
          std::stoi(text.substr(8)))
      .ok();
}

// Nothing when `text` is no timestamp; otherwise whether it names an offset from UTC.
std::optional<bool> TimestampHasZone(const std::string& text) {
  if (!IsDate(text.substr(0, 10))) return std::nullopt;
  std::string_view rest = std::string_view(text).substr(10);
  if (rest.empty()) return false;
  if (!(Take(rest, " 99:99") || Take(rest, "T99:99"))) return std::nullopt;
  if (text.substr(11, 2) > "23" || text[14] > '5') return std::nullopt;
  if (Take(rest, ":99")) {
    if (text[17] > '5') return std::nullopt;
    for (bool more = Take(rest, ".9"); more;) more = Take(rest, "9");
  }
  const bool offset = Take(rest, "+99") || Take(rest, "-99");
  if (offset && !Take(rest, ":99")) Take(rest, "99");
  const bool zone = offset || Take(rest, "Z");
  return rest.empty() ? std::optional(zone) : std::nullopt;
}

bool IsComparing(const sql::Token& token) {
  return token.Is('<') || token.Is('>') || token.Is('=');
}

bool IsSideOfComparison(sql::Tokens tokens, size_t at) {
  const sql::Token& before = sql::At(tokens, at - 1);
  const sql::Token& after = sql::At(tokens, at + 1);
  if (IsComparing(after)) return before.Is("where and or on having when") || before.Is('(');
  // As in `name := value`, `name => value` and `x -> value`.
  const sql::Token& earlier = sql::At(tokens, at - 2);
  const bool is_arrow = earlier.Is(':') || earlier.Is('-') || (earlier.Is('=') && before.Is('>'));
  const bool goes_on =
      (after.kind == sql::Token::Kind::kSymbol && at + 1 < tokens.size() && !after.Is(')')) ||
      after.Is("at");
  return IsComparing(before) && !is_arrow && !goes_on;
}

}  // namespace

std::string QuoteText(std::string_view text) {
  std::string quoted = "'" + ReplaceAll(text, "'", "''") + "'";
  if (text.find('\0') == std::string_view::npos) return quoted;
  return "(" + ReplaceAll(quoted, std::string_view("\0", 1), "' || chr(0) || '") + ")";
}

std::string QuoteName(std::string_view name) {
  return '"' + ReplaceAll(name, "\"", "\"\"") + '"';
}

std::string Literal(const Value& value) {
  std::vector<std::string> parts;
  switch (value.kind) {
    case Value::Kind::kNull:
      return "NULL";
    case Value::Kind::kText:
      return QuoteText(value.text);
    case Value::Kind::kNumber:
      // Without brackets, 1-{{ n }} would start a comment.
      return value.text[0] == '-' || value.text[0] == '+' ? "(" + value.text + ")" : value.text;
    case Value::Kind::kBoolean:
      return SameWord(value.text, "true") ? "true" : "false";
    case Value::Kind::kDate:
      return "CAST(" + QuoteText(value.text) + " AS DATE)";
    case Value::Kind::kTimestamp:
      if (!value.instant.empty()) return "CAST(" + QuoteText(value.instant) + " AS TIMESTAMPTZ)";
      return "CAST(" + QuoteText(value.text) +
             (TimestampHasZone(value.text).value_or(false) ? " AS TIMESTAMPTZ)" : " AS TIMESTAMP)");
    case Value::Kind::kList:
      for (const Value& item : value.items) parts.push_back(Literal(item));
      return "[" + Join(parts, ", ") + "]";
    case Value::Kind::kMap:
      for (size_t i = 0; i < value.keys.size(); ++i) {
        parts.push_back(QuoteText(value.keys[i].text) + ": " + Literal(value.items[i]));
      }
      return "{" + Join(parts, ", ") + "}";
  }
  return {};
}

std::string LiteralAt(sql::Tokens tokens, size_t at, const Value& value) {
  if (!value.is_local_time_unique || !IsSideOfComparison(tokens, at)) return Literal(value);
  return Literal({.kind = IsDate(value.text) ? Value::Kind::kDate : Value::Kind::kTimestamp,
                  .text = value.text});
}

std::optional<Value> Coerce(const Value& value, Value::Kind kind) {
  if (!value.IsScalar()) return std::nullopt;
  Value coerced = value;
  coerced.kind = kind;
  if (kind == Value::Kind::kText) return coerced;
  if (value.pending) {
    coerced.text = kind == Value::Kind::kNumber    ? "1"
                   : kind == Value::Kind::kBoolean ? "true"
                                                   : "2000-01-01";
    return coerced;
  }
  coerced.text = Trim(value.text);
  const bool valid =
      (kind == Value::Kind::kNumber && IsNumber(coerced.text)) ||
      (kind == Value::Kind::kBoolean && IsOneOf(coerced.text, "true false")) ||
      (kind == Value::Kind::kDate && IsDate(coerced.text)) ||
      (kind == Value::Kind::kTimestamp && TimestampHasZone(coerced.text).has_value());
  return valid ? std::optional(coerced) : std::nullopt;
}

std::string_view Describe(Value::Kind kind) {
  switch (kind) {
    case Value::Kind::kNull:
      return "nothing";
    case Value::Kind::kText:
      return "text";
    case Value::Kind::kNumber:
      return "a number";
    case Value::Kind::kBoolean:
      return "true or false";
    case Value::Kind::kDate:
      return "a date (YYYY-MM-DD)";
    case Value::Kind::kTimestamp:
      return "a timestamp (YYYY-MM-DD HH:MM:SS)";
    case Value::Kind::kList:
      return "a list";
    case Value::Kind::kMap:
      return "a mapping";
  }
  return {};
}

std::string Describe(const Value& value) {
  return value.IsScalar() ? "'" + value.text + "'" : std::string(Describe(value.kind));
}

std::vector<Value> ListItems(const Value& value) {
  if (value.IsList()) return value.items;
  if (value.kind != Value::Kind::kText || value.pending) return {value};
  std::vector<Value> items;
  for (const std::string& part : Split(value.text, ',')) {
    if (!Trim(part).empty()) items.push_back(Value::Text(std::string(Trim(part)), value.location));
  }
  return items;
}

}  // namespace weir::lang
