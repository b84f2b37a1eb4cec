#include "ide/cursor.h"

#include <cctype>

#include "lang/declaration.h"

namespace weir {
namespace {

// A quote that the rest of the line does not pair up closes the name.
size_t QuotedNameEnd(std::string_view text, size_t offset) {
  const std::string_view rest = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  return std::ranges::count(rest, '"') % 2 == 1 ? offset + rest.find('"') + 1 : offset;
}

FunctionCall ReadCall(Tokens statement, size_t open, const Token& inner) {
  FunctionCall call{.function = &statement[open - 1]};
  call.arguments =
      SplitAtCommas(statement.subspan(open + 1, FindClose(statement, open) - open - 1));
  for (const Tokens argument : call.arguments) {
    if (argument.data() + argument.size() <= &inner) ++call.active;
  }
  return call;
}

}  // namespace

TextCursor FindCursor(std::string_view text, size_t offset) {
  using Kind = TextCursor::Kind;
  // The token that one more letter would join tells what is being typed.
  const std::string typed = std::string(text.substr(0, offset)) + "x";
  const std::vector<Token> tokens = Lex(typed);
  if (tokens.empty() || tokens.back().end() != typed.size()) return {};
  const Token& last = tokens.back();
  const Token& previous = At(tokens, tokens.size() - 2);
  const TextRange word{last.offset, WordEnd(text, offset)};
  if (last.kind == Token::Kind::kDirective && StartsLine(last, typed)) {
    const size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
    return {Kind::kDirective, offset, {last.offset + last.text.find('@') + 1, end}};
  }
  if (last.kind == Token::Kind::kUnterminated && last.text[0] == '"') {
    return {Kind::kName, offset, {last.offset, QuotedNameEnd(text, offset)}};
  }
  if (last.kind == Token::Kind::kPlaceholder) return {Kind::kPlaceholder, offset, word};
  if (last.kind != Token::Kind::kWord ||
      (previous.kind == Token::Kind::kNumber && previous.end() == last.offset)) {
    return {};
  }
  const bool in_braces = previous.Is('{') && text.substr(0, previous.end()).ends_with("{{");
  return {in_braces ? Kind::kReference : Kind::kName, offset, word};
}

size_t WordEnd(std::string_view text, size_t offset) {
  const auto is_part = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c > 127; };
  while (offset < text.size() && is_part(static_cast<unsigned char>(text[offset]))) ++offset;
  return offset;
}

std::vector<FunctionCall> CallsAround(const Outline& outline, const Token& token) {
  constexpr size_t kMostCalls = 20;
  const Tokens statement = outline.StatementOf(token);
  std::vector<FunctionCall> calls;
  int depth = 0;
  for (auto i = static_cast<size_t>(&token - statement.data()); i-- > 0;) {
    if (statement[i].Closes()) ++depth;
    if (!statement[i].Opens() || --depth >= 0) continue;
    depth = 0;
    if (At(statement, i + 1).Is("select from with") || calls.size() == kMostCalls) break;
    if (statement[i].Is('(') && At(statement, i - 1).kind == Token::Kind::kWord) {
      calls.push_back(ReadCall(statement, i, token));
    }
  }
  return calls;
}

std::string OptionOf(Tokens argument) {
  const bool is_named =
      At(argument, 1).Is('=') || (At(argument, 1).Is(':') && At(argument, 2).Is('='));
  return is_named && argument[0].IsName() ? argument[0].Name() : "";
}

}  // namespace weir
