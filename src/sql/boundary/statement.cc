#include "sql/boundary/statement.h"

#include <fmt/core.h>

#include "base/text.h"

namespace weir::sql {

Refusal RefusalFor(Breach breach, std::string_view text, size_t offset) {
  const auto refusal = [&](std::string message, std::string hint) {
    return Refusal{std::move(message), std::move(hint), offset, text.size()};
  };
  const std::string_view shown = Head(text, 80);
  switch (breach) {
    case Breach::kSecondStatement:
      return refusal("a second statement starts here", "write exactly one query");
    case Breach::kNotAQuery:
      return refusal(fmt::format("{} does not start a query", shown),
                     "write one SELECT, with no other statement before or around it");
    case Breach::kInto:
      return refusal("SELECT INTO writes a table, a file or a variable",
                     "remove INTO; Weir stores the result");
    case Breach::kWritingCte:
      return refusal(fmt::format("{} inside a query changes data", shown),
                     "every part of the query must only read");
    case Breach::kLock:
      return refusal("a locking clause holds rows against other sessions", "remove it");
    case Breach::kSequence:
      return refusal(fmt::format("{} changes a sequence", shown), "number rows with ROW_NUMBER()");
    case Breach::kOtherDatabase:
      return refusal(fmt::format("{} reaches another database", shown),
                     "give that database a connection and a query of its own");
    case Breach::kOutside:
      return refusal(fmt::format("{} reaches outside the database", shown),
                     "a query may read only the database of its connection");
    case Breach::kTooDeep:
      break;
  }
  return refusal(fmt::format("the query is nested more than {} levels deep", kMaxQueryNesting),
                 "move inner queries into a WITH clause");
}

LexedStatement::LexedStatement(std::vector<Lexeme> lexemes)
    : lexemes_(std::move(lexemes)), closers_(lexemes_.size()) {
  std::vector<size_t> open;
  for (size_t i = 0; i < size(); ++i) {
    if (Is(i, "( [ {")) {
      if (open.size() == kMaxQueryNesting) Refuse(Breach::kTooDeep, i);
      open.push_back(i);
    } else if (Is(i, ") ] }")) {
      const std::string_view opener = Is(i, ")") ? "(" : (Is(i, "]") ? "[" : "{");
      if (open.empty() || !Is(open.back(), opener)) {
        Refuse(i, fmt::format("this {} closes no {}", lexemes_[i].text, opener), "");
      }
      closers_[open.back()] = i;
      open.pop_back();
    }
  }
  if (open.empty()) return;
  Refuse(open.back(), fmt::format("this {} is never closed", lexemes_[open.back()].text), "");
}

bool LexedStatement::Is(size_t index, std::string_view words) const {
  return (Is(index, Lexeme::Kind::kWord) || Is(index, Lexeme::Kind::kSymbol)) &&
         IsOneOf(lexemes_[index].text, words);
}

bool LexedStatement::Is(size_t index, Lexeme::Kind kind) const {
  return index < size() && lexemes_[index].kind == kind;
}

bool LexedStatement::Reads(size_t index, std::string_view phrase) const {
  const size_t space = phrase.find(' ');
  return Is(index, phrase.substr(0, space)) &&
         (space == std::string_view::npos || Reads(index + 1, phrase.substr(space + 1)));
}

std::string LexedStatement::Unquoted(size_t index) const {
  const std::string_view text = lexemes_[index].text;
  if (!Is(index, Lexeme::Kind::kQuotedName) && !Is(index, Lexeme::Kind::kString)) {
    return std::string(text);
  }
  const size_t mark = Head(text, 1).size();
  if (text.size() < 2 * mark) return std::string(text);
  const std::string close(text.substr(text.size() - mark));
  return ReplaceAll(text.substr(mark, text.size() - 2 * mark), close + close, close);
}

std::string_view LexedStatement::Text(size_t first, size_t end) const {
  if (first >= end) return {};
  return {lexemes_[first].text.data(), lexemes_[end - 1].end() - lexemes_[first].offset};
}

void LexedStatement::Refuse(Breach breach, size_t index) const {
  throw RefusalFor(breach, lexemes_[index].text, lexemes_[index].offset);
}

void LexedStatement::Refuse(Breach breach, const DottedName& name) const {
  throw RefusalFor(breach, Text(name.first, name.end), lexemes_[name.first].offset);
}

void LexedStatement::Refuse(size_t index, std::string message, std::string hint) const {
  const Lexeme& lexeme = lexemes_[std::min(index, size() - 1)];
  throw Refusal{std::move(message), std::move(hint), lexeme.offset, lexeme.text.size()};
}

}  // namespace weir::sql
