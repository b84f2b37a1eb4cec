#pragma once

#include <string_view>
#include <vector>

#include "sql/dialect.h"

namespace weir::sql {

// A piece of a database's SQL. Spaces and comments are the gaps between them.
struct Lexeme {
  enum class Kind {
    kWord,
    kQuotedName,
    kString,
    kNumber,
    kSymbol,   // One character.
    kInvalid,  // Never closed, or a comment that the server would run.
  };

  Kind kind = Kind::kSymbol;
  std::string_view text;
  size_t offset = 0;

  size_t end() const { return offset + text.size(); }
};

// Reads quotes and comments as the database does. Never fails. The lexemes point into `sql`.
std::vector<Lexeme> Lex(Dialect dialect, std::string_view sql);

}  // namespace weir::sql
