#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace weir::sql {

// A piece of SQL text. Spaces and comments are the gaps between tokens.
struct Token {
  enum class Kind {
    kWord,
    kQuotedName,
    kString,
    kNumber,
    kSymbol,        // One character.
    kPlaceholder,   // ?, $1 or $name
    kReference,     // {{ name }}
    kDirective,     // -- @name … to the end of the line
    kUnterminated,  // A string, name or comment that runs to the end of the text.
  };

  Kind kind = Kind::kSymbol;
  std::string_view text;
  size_t offset = 0;

  size_t end() const { return offset + text.size(); }
  bool Is(char symbol) const { return kind == Kind::kSymbol && text[0] == symbol; }
  // Whether this is one of the space-separated keywords, in any case.
  bool Is(std::string_view keywords) const;
  bool IsName() const { return kind == Kind::kWord || kind == Kind::kQuotedName; }
  bool Opens() const { return Is('(') || Is('[') || Is('{'); }
  bool Closes() const { return Is(')') || Is(']') || Is('}'); }
  // What a word, quoted name, reference or placeholder names, or a plain string holds.
  std::string Name() const;
};

using Tokens = std::span<const Token>;

// Never fails. The tokens point into `text`.
std::vector<Token> Lex(std::string_view text);

// The token at `index`, or one that matches nothing when `index` is out of range.
const Token& At(Tokens tokens, size_t index);
// The index of the bracket that closes the one at `open`; `tokens.size()` when there is none.
size_t FindClose(Tokens tokens, size_t open);
// Splits at the commas that are outside brackets. No tokens give no parts.
std::vector<Tokens> SplitAtCommas(Tokens tokens);
// The text from the first token to the last, comments included.
std::string_view TextOf(Tokens tokens);

// Whether an alias follows the table that ends at `last`.
bool IsFollowedByAlias(Tokens tokens, size_t last);
// Which tokens stand where a table can: after FROM, JOIN, or a comma of a FROM clause.
std::vector<bool> TablePositions(Tokens tokens);

}  // namespace weir::sql
