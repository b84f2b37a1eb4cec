#include "ide/cursor.h"

#include <cctype>

#include "lang/declaration.h"

namespace weir::ide {
namespace {

// A quote that the rest of the line does not pair up closes the name.
size_t QuotedNameEnd(std::string_view text, size_t offset) {
  const std::string_view rest = text.substr(offset, text.find_first_of("\r\n", offset) - offset);
  return std::ranges::count(rest, '"') % 2 == 1 ? offset + rest.find('"') + 1 : offset;
}

FunctionCall ReadCall(sql::Tokens statement, size_t open, const sql::Token& inner) {
  FunctionCall call{.function = &statement[open - 1]};
  call.arguments =
      sql::SplitAtCommas(statement.subspan(open + 1, sql::FindClose(statement, open) - open - 1));
  for (const sql::Tokens argument : call.arguments) {
    if (argument.data() + argument.size() <= &inner) ++call.active;
  }
  return call;
}

}  // namespace

TextCursor FindCursor(std::string_view text, size_t offset) {
  using Kind = TextCursor::Kind;
  // The token that one more letter would join tells what is being typed.
  const std::string typed = std::string(text.substr(0, offset)) + "x";
  const std::vector<sql::Token> tokens = sql::Lex(typed);
  if (tokens.empty() || tokens.back().end() != typed.size()) return {};
  const sql::Token& last = tokens.back();
  const sql::Token& previous = sql::At(tokens, tokens.size() - 2);
  const TextRange word{last.offset, WordEnd(text, offset)};
  if (last.kind == sql::Token::Kind::kDirective && lang::StartsLine(last, typed)) {
    const size_t end = std::min(text.find_first_of("\r\n", offset), text.size());
    return {Kind::kDirective, offset, {last.offset + last.text.find('@') + 1, end}};
  }
  if (last.kind == sql::Token::Kind::kUnterminated && last.text[0] == '"') {
    return {Kind::kName, offset, {last.offset, QuotedNameEnd(text, offset)}};
  }
  if (last.kind == sql::Token::Kind::kPlaceholder) return {Kind::kPlaceholder, offset, word};
  if (last.kind != sql::Token::Kind::kWord ||
      (previous.kind == sql::Token::Kind::kNumber && previous.end() == last.offset)) {
    return {};
  }
  const auto opens = [&](const sql::Token& token) {
    return token.Is('{') && text.substr(0, token.end()).ends_with("{{");
  };
  // As in {{ period.start }}.
  if (previous.Is('.') && opens(sql::At(tokens, tokens.size() - 4)))
    return {Kind::kReference, offset, {tokens[tokens.size() - 3].offset, word.end}};
  return {opens(previous) ? Kind::kReference : Kind::kName, offset, word};
}

size_t WordEnd(std::string_view text, size_t offset) {
  const auto is_part = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c > 127; };
  while (offset < text.size() && is_part(static_cast<unsigned char>(text[offset]))) ++offset;
  return offset;
}

std::vector<FunctionCall> CallsAround(const Outline& outline, const sql::Token& token) {
  constexpr size_t kMostCalls = 20;
  const sql::Tokens statement = outline.StatementOf(token);
  std::vector<FunctionCall> calls;
  int depth = 0;
  for (auto i = static_cast<size_t>(&token - statement.data()); i-- > 0;) {
    if (statement[i].Closes()) ++depth;
    if (!statement[i].Opens() || --depth >= 0) continue;
    depth = 0;
    if (sql::At(statement, i + 1).Is("select from with") || calls.size() == kMostCalls) break;
    if (statement[i].Is('(') && sql::At(statement, i - 1).kind == sql::Token::Kind::kWord) {
      calls.push_back(ReadCall(statement, i, token));
    }
  }
  return calls;
}

std::string OptionOf(sql::Tokens argument) {
  const bool is_named = sql::At(argument, 1).Is('=') ||
                        (sql::At(argument, 1).Is(':') && sql::At(argument, 2).Is('='));
  return is_named && argument[0].IsName() ? argument[0].Name() : "";
}

}  // namespace weir::ide
