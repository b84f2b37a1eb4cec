#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ide/lines.h"
#include "ide/outline.h"

namespace weir::ide {

// What is being typed at an offset, judged by the text before it.
struct TextCursor {
  enum class Kind {
    kInert,  // In a string, a number or a comment.
    kDirective,
    kReference,  // After `{{`.
    kPlaceholder,
    kName,  // In a word or a quoted name, or where one could start.
  };

  Kind kind = Kind::kInert;
  size_t offset = 0;
  // The whole name, which may be empty or go on after the offset. For a directive, from after its
  // `@` to the end of the line.
  TextRange name;
};

TextCursor FindCursor(std::string_view text, size_t offset);

// Where the letters, digits and underscores at `offset` end.
size_t WordEnd(std::string_view text, size_t offset);

// A round bracket that is open at a token, with the word before it.
struct FunctionCall {
  const sql::Token* function = nullptr;
  std::vector<sql::Tokens> arguments;
  size_t active = 0;  // The argument that holds the token.
};

// Innermost first, as far as the query that holds the token.
std::vector<FunctionCall> CallsAround(const Outline& outline, const sql::Token& token);

// The name in `name = value`, `name := value` or `name => value`; empty for other arguments.
std::string OptionOf(sql::Tokens argument);

}  // namespace weir::ide
