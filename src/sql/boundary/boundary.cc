#include "sql/boundary/boundary.h"

#include <algorithm>

#include "base/text.h"
#include "sql/boundary/statement.h"
#include "sql/boundary/tsql_parser.h"
#include "sql/dialect_traits.h"

namespace weir::sql {
namespace {

using Kind = Lexeme::Kind;

bool IsSemicolon(const Lexeme& lexeme) {
  return lexeme.text == ";";
}

Refusal InvalidLexeme(const LexingTraits& rules, const Lexeme& lexeme) {
  const auto refusal = [&](const char* message, const char* hint) {
    return Refusal{message, hint, lexeme.offset, Head(lexeme.text, 2).size()};
  };
  const std::string_view text = lexeme.text;
  if (text.starts_with("--")) {
    return refusal("this comment has a carriage return that may end it",
                   "end lines with LF or CRLF");
  }
  if (!text.starts_with("/*")) return refusal("this quote is never closed", "");
  if (!text.ends_with("*/")) return refusal("this comment is never closed", "");
  if (rules.runs_comments) {
    return refusal("the server would run this comment", "write its SQL outside a comment");
  }
  if (rules.inner_comments == LexingTraits::InnerComments::kUnknown) {
    return refusal("databases disagree on where a comment inside a comment ends",
                   "remove the inner /*");
  }
  return refusal("this comment is never closed", "each /* inside it needs a */ of its own");
}

// A semicolon, or the line with which SSMS (GO) or SQL*Plus (/) ends a statement.
bool IsTerminator(Dialect dialect, std::string_view sql, const std::vector<Lexeme>& lexemes,
                  size_t index) {
  const Lexeme& lexeme = lexemes[index];
  if (IsSemicolon(lexeme)) return true;
  const std::string_view line = TraitsOf(dialect).boundary.terminator_line;
  if (line.empty() || !SameWord(lexeme.text, line)) return false;
  const auto starts_line = [&](size_t i) {
    if (i == 0 || i == lexemes.size()) return true;
    const size_t gap = lexemes[i - 1].end();
    return sql.substr(gap, lexemes[i].offset - gap).find_first_of("\r\n") != std::string_view::npos;
  };
  return starts_line(index) && starts_line(index + 1);
}

// Whether the server has ANSI_QUOTES is not known here, and it decides where "a\"b" ends. That is
// harmless only if the reading with it cannot get as far as running anything.
void RefuseTwoReadings(Dialect dialect, std::string_view sql, const std::vector<Lexeme>& lexemes) {
  const std::vector<Lexeme> ansi = LexWithAnsiQuotes(dialect, sql);
  const auto start = std::ranges::find(ansi, lexemes.front().offset, &Lexeme::offset);
  const auto [ours, theirs] =
      std::mismatch(lexemes.begin(), lexemes.end(), start, ansi.end(),
                    [](const Lexeme& a, const Lexeme& b) { return a.text == b.text; });
  if (ours == lexemes.end()) return;
  for (auto lexeme = theirs; lexeme != ansi.end() && !IsSemicolon(*lexeme); ++lexeme) {
    if (lexeme->text.starts_with("/*")) break;
    const bool is_stray = lexeme->text == "\\" && !sql.substr(lexeme->end()).starts_with('N');
    if (is_stray || lexeme->kind == Kind::kInvalid) return;
  }
  throw Refusal{"where this string ends depends on the server's ANSI_QUOTES mode",
                "write it in single quotes", ours->offset, ours->text.size()};
}

void JudgeStatement(Dialect dialect, const LexedStatement& statement, std::string_view database) {
  switch (TraitsOf(dialect).boundary.judge) {
    case BoundaryTraits::Judge::kLexemes:
      JudgeByLexemes(dialect, statement, database);
      break;
    case BoundaryTraits::Judge::kPostgresParser:
      JudgePostgres(statement, database);
      break;
    case BoundaryTraits::Judge::kTsqlParser:
      TsqlParser(statement, database).Parse();
      break;
  }
}

}  // namespace

std::vector<Lexeme> ReadLexemes(Dialect dialect, std::string_view sql) {
  // A client library would send only what comes before it.
  if (const size_t nul = sql.find('\0'); nul != std::string_view::npos) {
    throw Refusal{"the query has a NUL character", "save the file as UTF-8", nul, 1};
  }
  const std::vector<Lexeme> lexemes = Lex(dialect, sql);
  const auto invalid = std::ranges::find(lexemes, Kind::kInvalid, &Lexeme::kind);
  if (invalid != lexemes.end()) throw InvalidLexeme(TraitsOf(dialect).lexing, *invalid);
  size_t first = 0;
  size_t end = lexemes.size();
  while (first < end && IsTerminator(dialect, sql, lexemes, first)) ++first;
  while (first < end && IsTerminator(dialect, sql, lexemes, end - 1)) --end;
  if (first == end) throw Refusal{"there is no query", "write one SELECT", 0, 0};
  return {lexemes.data() + first, lexemes.data() + end};
}

Verdict JudgeQuery(Dialect dialect, std::string_view sql, std::string_view database) {
  try {
    const std::vector<Lexeme> lexemes = ReadLexemes(dialect, sql);
    if (TraitsOf(dialect).lexing.has_ansi_quotes_mode) RefuseTwoReadings(dialect, sql, lexemes);
    const auto semicolon = std::ranges::find_if(lexemes, IsSemicolon);
    JudgeStatement(dialect, LexedStatement({lexemes.begin(), semicolon}), database);
    const auto second = std::find_if_not(semicolon, lexemes.end(), IsSemicolon);
    if (second != lexemes.end()) {
      return {RefusalFor(Breach::kSecondStatement, second->text, second->offset)};
    }
    return {std::nullopt, lexemes.front().offset, lexemes.back().end()};
  } catch (const Refusal& refusal) {
    return {refusal};
  }
}

}  // namespace weir::sql
