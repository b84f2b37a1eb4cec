#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sql/boundary/boundary.h"
#include "sql/lexemes.h"

// What the judges of every dialect share. They throw a Refusal, which JudgeQuery returns.

namespace weir::sql {

constexpr size_t kMaxQueryNesting = 200;

// Why a query is refused, where several dialects have the same reason.
enum class Breach : uint8_t {
  kSecondStatement,
  kNotAQuery,
  kInto,
  kWritingCte,
  kLock,
  kSequence,
  kOtherDatabase,
  kOutside,
  kTooDeep,
};

// `text` is what the query says at `offset`.
Refusal RefusalFor(Breach breach, std::string_view text, size_t offset);

// A name such as a.b.c, or a..c with an empty part.
struct DottedName {
  std::vector<std::string> parts;  // Without their quotes.
  size_t first = 0;
  size_t end = 0;  // The lexeme after it.
};

// The lexemes of one statement, by index. An index outside it matches nothing.
class LexedStatement {
 public:
  // Refuses brackets that do not pair up, or nest too deeply. `lexemes` is not empty.
  explicit LexedStatement(std::vector<Lexeme> lexemes);

  size_t size() const { return lexemes_.size(); }
  const Lexeme& operator[](size_t index) const { return lexemes_[index]; }

  // Whether it is one of the space-separated keywords or symbols.
  bool Is(size_t index, std::string_view words) const;
  bool Is(size_t index, Lexeme::Kind kind) const;
  // Whether these keywords and symbols follow one another from `index` on.
  bool Reads(size_t index, std::string_view phrase) const;
  // The bracket that closes the one at `open`.
  size_t Closer(size_t open) const { return closers_[open]; }

  std::string Unquoted(size_t index) const;
  // From lexeme `first` up to lexeme `end`, with the comments between them.
  std::string_view Text(size_t first, size_t end) const;

  [[noreturn]] void Refuse(Breach breach, size_t index) const;
  [[noreturn]] void Refuse(Breach breach, const DottedName& name) const;
  // An index past the end blames the last lexeme.
  [[noreturn]] void Refuse(size_t index, std::string message, std::string hint) const;

 private:
  std::vector<Lexeme> lexemes_;
  std::vector<size_t> closers_;
};

// As MySQL reads it under the ANSI_QUOTES mode, where "…" is a name and has no backslash escapes.
std::vector<Lexeme> LexWithAnsiQuotes(Dialect dialect, std::string_view sql);
// The lexemes between the terminators at either end; there is at least one.
std::vector<Lexeme> ReadLexemes(Dialect dialect, std::string_view sql);

void JudgePostgres(const LexedStatement& statement, std::string_view database);
void JudgeByLexemes(Dialect dialect, const LexedStatement& statement, std::string_view database);

}  // namespace weir::sql
