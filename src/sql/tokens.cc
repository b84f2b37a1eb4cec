#include "sql/tokens.h"

#include <optional>

#include "base/text.h"

namespace weir::sql {
namespace {

constexpr size_t kNone = std::string_view::npos;

bool StartsWord(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || !IsAscii(c);
}

// DuckDB reads these Unicode spaces, which arrive with SQL pasted from the web, as plain ones.
size_t SpaceLength(std::string_view text) {
  if (text[0] == ' ' || (text[0] >= '\t' && text[0] <= '\r')) return 1;
  if (IsAscii(text[0])) return 0;
  if (text.starts_with("\u00A0")) return 2;
  const std::string_view next = text.substr(0, 3);
  const bool is_space = (next >= "\u2000" && next <= "\u200F") || next == "\u202F" ||
                        next == "\u205F" || next == "\u2060" || next == "\u3000" ||
                        next == "\uFEFF";
  return is_space ? 3 : 0;
}

size_t WordLength(std::string_view text, bool with_dollars) {
  size_t i = 0;
  while (i < text.size() &&
         (StartsWord(text[i]) || IsDigit(text[i]) || (with_dollars && text[i] == '$')) &&
         (IsAscii(text[i]) || SpaceLength(text.substr(i)) == 0)) {
    ++i;
  }
  return i;
}

size_t NumberLength(std::string_view text) {
  size_t i = std::min(text.find_first_not_of("0123456789_."), text.size());
  if (i < text.size() && (text[i] == 'e' || text[i] == 'E')) {
    const size_t digit = text.find_first_not_of("+-", i + 1);
    if (digit <= i + 2 && IsDigit(text[digit])) i = digit + NumberLength(text.substr(digit, 8));
  }
  return i;
}

size_t QuotedLength(std::string_view text, size_t open, bool backslash_escapes) {
  const char quote = text[open];
  for (size_t i = open + 1; i < text.size(); ++i) {
    const bool doubled = text[i] == quote && i + 1 < text.size() && text[i + 1] == quote;
    if (doubled || (backslash_escapes && text[i] == '\\')) {
      ++i;
    } else if (text[i] == quote) {
      return i + 1;
    }
  }
  return kNone;
}

size_t BlockCommentLength(std::string_view text) {
  int depth = 0;
  for (size_t i = 0; i + 1 < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair != "/*" && pair != "*/") continue;
    depth += pair == "/*" ? 1 : -1;
    ++i;
    if (depth == 0) return i + 1;
  }
  return kNone;
}

// 0 unless the braces hold only a name: `{{'a': 1}: 2}` is SQL.
size_t ReferenceLength(std::string_view text) {
  size_t i = std::min(text.find_first_not_of(" \t", 2), text.size());
  const size_t start = i;
  while (i < text.size() && (StartsWord(text[i]) || IsDigit(text[i]) || text[i] == '.')) ++i;
  if (i == start) return 0;
  i = std::min(text.find_first_not_of(" \t", i), text.size());
  return text.substr(i).starts_with("}}") ? i + 2 : 0;
}

struct Piece {
  std::optional<Token::Kind> kind;  // Nothing for a gap.
  size_t length;
};

Piece ScanDollar(std::string_view text) {
  const size_t name = WordLength(text.substr(1), false);
  if (text.substr(1 + name).starts_with('$') && (name == 0 || !IsDigit(text[1]))) {
    const std::string_view tag = text.substr(0, name + 2);
    const size_t close = text.find(tag, tag.size());
    return {Token::Kind::kString, close == kNone ? kNone : close + tag.size()};
  }
  return {name > 0 ? Token::Kind::kPlaceholder : Token::Kind::kSymbol, 1 + name};
}

Piece ScanLineComment(std::string_view text) {
  const size_t length = std::min(text.find_first_of("\r\n"), text.size());
  const std::string_view body = Trim(text.substr(2, length - 2));
  if (body.size() > 1 && body[0] == '@' && StartsWord(body[1]))
    return {Token::Kind::kDirective, length};
  return {std::nullopt, length};
}

Piece Scan(std::string_view text) {
  const char first = text[0];
  const char second = text.size() > 1 ? text[1] : '\0';
  if (const size_t space = SpaceLength(text)) return {std::nullopt, space};
  if (first == '-' && second == '-') return ScanLineComment(text);
  if (first == '/' && second == '*') return {std::nullopt, BlockCommentLength(text)};
  if (first == '\'') return {Token::Kind::kString, QuotedLength(text, 0, false)};
  if (first == '"') return {Token::Kind::kQuotedName, QuotedLength(text, 0, false)};
  if ((first == 'e' || first == 'E') && second == '\'') {
    return {Token::Kind::kString, QuotedLength(text, 1, true)};
  }
  if (first == '$') return ScanDollar(text);
  if (first == '?') return {Token::Kind::kPlaceholder, 1};
  if (StartsWord(first)) return {Token::Kind::kWord, WordLength(text, true)};
  if (IsDigit(first)) return {Token::Kind::kNumber, NumberLength(text)};
  if (first == '{' && second == '{') {
    if (const size_t length = ReferenceLength(text)) return {Token::Kind::kReference, length};
  }
  return {Token::Kind::kSymbol, 1};
}

}  // namespace

bool Token::Is(std::string_view keywords) const {
  return kind == Token::Kind::kWord && IsOneOf(text, keywords);
}

std::string Token::Name() const {
  if (kind == Token::Kind::kQuotedName)
    return ReplaceAll(text.substr(1, text.size() - 2), "\"\"", "\"");
  if (kind == Token::Kind::kReference) return std::string(Trim(text.substr(2, text.size() - 4)));
  if (kind == Token::Kind::kPlaceholder) return std::string(text.substr(1));
  if (kind == Token::Kind::kString && text[0] == '\'') {
    return ReplaceAll(text.substr(1, text.size() - 2), "''", "'");
  }
  return std::string(text);
}

std::vector<Token> Lex(std::string_view text) {
  std::vector<Token> tokens;
  for (size_t offset = 0; offset < text.size();) {
    Piece piece = Scan(text.substr(offset));
    if (piece.length == kNone) piece = {Token::Kind::kUnterminated, text.size() - offset};
    if (piece.kind) tokens.push_back({*piece.kind, text.substr(offset, piece.length), offset});
    offset += piece.length;
  }
  return tokens;
}

const Token& At(Tokens tokens, size_t index) {
  static constexpr Token kNothing{Token::Kind::kSymbol, " ", 0};
  return index < tokens.size() ? tokens[index] : kNothing;
}

size_t FindClose(Tokens tokens, size_t open) {
  int depth = 0;
  for (size_t i = open; i < tokens.size(); ++i) {
    if (tokens[i].Opens()) ++depth;
    if (tokens[i].Closes() && --depth == 0) return i;
  }
  return tokens.size();
}

std::vector<Tokens> SplitAtCommas(Tokens tokens) {
  std::vector<Tokens> parts;
  size_t start = 0;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i].Opens()) {
      i = FindClose(tokens, i);
    } else if (tokens[i].Is(',')) {
      parts.push_back(tokens.subspan(start, i - start));
      start = i + 1;
    }
  }
  if (start < tokens.size()) parts.push_back(tokens.subspan(start));
  return parts;
}

std::string_view TextOf(Tokens tokens) {
  if (tokens.empty()) return {};
  return {tokens.front().text.data(), tokens.back().end() - tokens.front().offset};
}

bool IsFollowedByAlias(Tokens tokens, size_t last) {
  const Token& next = At(tokens, last + 1);
  return next.IsName() &&
         !next.Is(
             "select where group having qualify window order limit offset fetch union except "
             "intersect join inner left right full cross natural asof positional semi anti on "
             "using tablesample pivot unpivot");
}

std::vector<bool> TablePositions(Tokens tokens) {
  std::vector<bool> positions(tokens.size());
  std::vector<bool> in_from = {false};
  for (size_t i = 0; i < tokens.size(); ++i) {
    const Token& token = tokens[i];
    const Token& previous = At(tokens, i - 1);
    const bool after_join_bracket = previous.Is('(') && positions[i - 1];
    positions[i] = (previous.Is("from join pivot unpivot table summarize describe") &&
                    !At(tokens, i - 2).Is("distinct")) ||
                   (previous.Is("lateral") && positions[i - 1]) ||
                   (previous.Is(',') && in_from.back()) || after_join_bracket;
    if (token.Opens()) {
      in_from.push_back(false);
    } else if (token.Closes() && in_from.size() > 1) {
      in_from.pop_back();
    } else if (token.Is("from") && !previous.Is("distinct")) {
      in_from.back() = true;
    } else if (in_from.back() && !positions[i] &&
               token.Is("select where group having qualify window order limit union except "
                        "intersect")) {
      in_from.back() = false;
    }
  }
  return positions;
}

}  // namespace weir::sql
