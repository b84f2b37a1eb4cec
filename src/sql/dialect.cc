#include "sql/dialect.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/dialect_traits.h"

namespace weir::sql {
namespace {

std::string Enclose(std::string_view text, const Quoting& quoting) {
  const std::string close(quoting.close);
  return std::string(quoting.open) + ReplaceAll(text, close, close + close) + close;
}

std::string Backslashed(std::string_view text) {
  return ReplaceAll(text, "\\", "\\\\");
}

std::string Escaped(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) {
    if (c == '\\' || c == quote) quoted += '\\';
    quoted += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return quoted + quote;
}

std::string QuoteWith(const Quoting& quoting, std::string_view text) {
  switch (quoting.escapes) {
    case Quoting::Escapes::kQuotes:
      break;
    case Quoting::Escapes::kQuotesAndBackslashes:
      return Enclose(Backslashed(text), quoting);
    case Quoting::Escapes::kQuotesAndBackslashesAfterE:
      if (Contains(text, '\\')) return "E" + Enclose(Backslashed(text), quoting);
      break;
    case Quoting::Escapes::kQuotesAndContinuedLines:
      return ReplaceAll(ReplaceAll(Enclose(text, quoting), "\\\n", "\\\\\n\n"), "\\\r\n",
                        "\\\\\r\n\r\n");
    case Quoting::Escapes::kByBackslash:
      return Escaped(text, quoting.close.front());
  }
  return Enclose(text, quoting);
}

}  // namespace

std::string QuoteName(Dialect dialect, std::string_view name) {
  return QuoteWith(TraitsOf(dialect).spelling.name, name);
}

std::string QuoteTable(Dialect dialect, std::string_view schema, std::string_view table) {
  return (schema.empty() ? "" : QuoteName(dialect, schema) + ".") + QuoteName(dialect, table);
}

std::string QuoteText(Dialect dialect, std::string_view text) {
  return QuoteWith(TraitsOf(dialect).spelling.text, text);
}

std::string Constant(Dialect dialect, ConstantKind kind, std::string_view text) {
  const SpellingTraits& spelling = TraitsOf(dialect).spelling;
  switch (kind) {
    case ConstantKind::kText:
      break;
    case ConstantKind::kNumber:
      // Without brackets, 1-{{ n }} would start a comment.
      return text.starts_with('-') ? fmt::format("({})", text) : std::string(text);
    case ConstantKind::kBoolean:
      return std::string(SameWord(text, "true") ? spelling.true_value : spelling.false_value);
    case ConstantKind::kDate:
      return ReplaceAll(spelling.date, "{}", QuoteText(dialect, text));
    case ConstantKind::kTimestamp:
      return ReplaceAll(spelling.timestamp, "{}", QuoteText(dialect, text));
    case ConstantKind::kInstant:
      return ReplaceAll(spelling.instant, "{}",
                        QuoteText(dialect, std::string(text).append(spelling.utc_offset)));
    case ConstantKind::kBytes:
      return ReplaceAll(spelling.bytes, "{}", text);
  }
  return QuoteText(dialect, text);
}

}  // namespace weir::sql
