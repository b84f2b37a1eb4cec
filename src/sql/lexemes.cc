#include "sql/lexemes.h"

#include <algorithm>

#include "base/text.h"
#include "sql/boundary/statement.h"
#include "sql/dialect_traits.h"

namespace weir::sql {
namespace {

using Kind = Lexeme::Kind;
using DollarQuotes = LexingTraits::DollarQuotes;
using InnerComments = LexingTraits::InnerComments;

constexpr size_t kNever = std::string_view::npos;

bool IsHexDigit(char c) {
  return IsDigit(c) || (c >= 'a' && c <= 'f') || (c >= 'A' && c <= 'F');
}

bool IsLetter(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}

// The size of the space beyond ASCII that `text` starts with, such as a no-break space; or 0.
size_t UnicodeSpace(std::string_view text) {
  if (text.empty() || IsAscii(text[0])) return 0;
  if (text.starts_with("\u00a0") || text.starts_with("\u0085")) return 2;
  const std::string_view head = text.substr(0, 3);
  if (head.size() == 3 && head >= "\u2000" && head <= "\u200b") return 3;
  return IsOneOf(head, "\u1680 \u180e \u2028 \u2029 \u202f \u205f \u2060 \u3000 \ufeff") ? 3 : 0;
}

// The size of the sign, other than $, with which `text` starts an amount of money in T-SQL; or 0.
size_t CurrencySign(std::string_view text) {
  if (text.empty() || IsAscii(text[0])) return 0;
  const std::string_view sign = Head(text.substr(0, 4), 1);
  const bool is_sign = (sign >= "\u00a2" && sign <= "\u00a5") ||
                       (sign >= "\u20a0" && sign <= "\u20cf") ||
                       IsOneOf(sign, "\u09f2 \u09f3 \u0e3f \u17db \ufdfc \ufe69 \uff04") ||
                       IsOneOf(sign, "\uffe0 \uffe1 \uffe5 \uffe6");
  return is_sign ? sign.size() : 0;
}

class Lexer {
 public:
  Lexer(const LexingTraits& rules, std::string_view sql) : rules_(rules), sql_(sql) {}

  std::vector<Lexeme> Run() {
    if (sql_.starts_with("\ufeff")) at_ = 3;
    while (at_ < sql_.size()) {
      if (!SkipSpace() && !SkipLineComment() && !SkipBlockComment()) ReadLexeme();
    }
    return std::move(lexemes_);
  }

 private:
  char At(size_t index) const { return index < sql_.size() ? sql_[index] : '\0'; }
  bool Has(size_t index, std::string_view text) const {
    return sql_.substr(index).starts_with(text);
  }

  void Emit(Kind kind, size_t end) {
    lexemes_.push_back({end == kNever ? Kind::kInvalid : kind, sql_.substr(at_, end - at_), at_});
    at_ = lexemes_.back().end();
  }

  size_t SpaceAt(size_t index) const {
    const char c = At(index);
    if (c == ' ' || (c >= '\t' && c <= '\r')) return 1;
    return rules_.has_unicode_spaces ? UnicodeSpace(sql_.substr(index)) : 0;
  }

  bool SkipSpace() {
    const size_t size = SpaceAt(at_);
    at_ += size;
    return size > 0;
  }

  bool StartsLineComment() const {
    if (Has(at_, "--")) {
      const auto next = static_cast<unsigned char>(At(at_ + 2));
      return !rules_.needs_space_after_dashes || next <= ' ' || next == 0x7f;
    }
    return std::ranges::any_of(rules_.line_comments, [&](std::string_view start) {
      return !start.empty() && Has(at_, start);
    });
  }

  size_t LineEnd(size_t from) const {
    return std::min(sql_.find_first_of(rules_.line_ends, from), sql_.size());
  }

  bool SkipLineComment() {
    if (!StartsLineComment()) return false;
    const size_t end = LineEnd(at_);
    // Where it is not known whether a lone carriage return ends the comment, neither is assumed.
    if (rules_.may_end_lines_at_return && Contains(Trim(sql_.substr(at_, end - at_)), '\r')) {
      Emit(Kind::kInvalid, end);
    }
    at_ = end;
    return true;
  }

  size_t BlockCommentEnd() const {
    size_t depth = 1;
    for (size_t i = at_ + 2; i < sql_.size(); ++i) {
      if (Has(i, "*/")) {
        if (--depth == 0) return i + 2;
        ++i;
      } else if (rules_.inner_comments == InnerComments::kNested && Has(i, "/*")) {
        ++depth;
        ++i;
      }
    }
    return kNever;
  }

  bool SkipBlockComment() {
    if (!Has(at_, "/*")) return false;
    const size_t end = BlockCommentEnd();
    const bool is_run = rules_.runs_comments && (Has(at_, "/*!") || Has(at_, "/*M!"));
    const bool is_in_doubt =
        rules_.inner_comments == InnerComments::kUnknown && sql_.find("/*", at_ + 2) < end - 1;
    if (end == kNever || is_run || is_in_doubt) {
      Emit(Kind::kInvalid, end);
    } else {
      at_ = end;
    }
    return true;
  }

  size_t QuoteEnd(size_t open, bool has_escapes) const {
    const char close = sql_[open] == '[' ? ']' : sql_[open];
    const bool is_doubled = close != ']' || rules_.doubles_closing_bracket;
    for (size_t i = open + 1; i < sql_.size(); ++i) {
      if (has_escapes && sql_[i] == '\\') {
        ++i;
      } else if (sql_[i] == close) {
        if (!is_doubled || At(i + 1) != close) return i + 1;
        ++i;
      }
    }
    return kNever;
  }

  // No quote is doubled, but a string may stand between three. A backslash keeps even a raw string
  // from ending.
  size_t SingleOrTripleQuoteEnd(size_t open) const {
    const std::string triple(3, sql_[open]);
    const std::string close = sql_[open] != '`' && Has(open, triple) ? triple : triple.substr(2);
    for (size_t i = open + close.size(); i < sql_.size(); i += sql_[i] == '\\' ? 2 : 1) {
      if (Has(i, close)) return i + close.size();
    }
    return kNever;
  }

  size_t QuoteEnd(size_t open) const {
    if (rules_.has_triple_quotes) return SingleOrTripleQuoteEnd(open);
    return QuoteEnd(open, Contains(rules_.backslash_quotes, sql_[open]));
  }

  // An E'' string goes on, escapes and all, in a quote that opens on a later line.
  size_t EscapeStringEnd(size_t open) const {
    while (true) {
      const size_t end = QuoteEnd(open, true);
      if (end == kNever) return end;
      open = end;
      while (SpaceAt(open) > 0 || Has(open, "--")) {
        open = Has(open, "--") ? LineEnd(open) : open + SpaceAt(open);
      }
      if (At(open) != '\'' || sql_.substr(end, open - end).find_first_of("\r\n") == kNever) {
        return end;
      }
    }
  }

  size_t After(std::string_view close, size_t from) const {
    const size_t found = sql_.find(close, from);
    return found == kNever ? kNever : found + close.size();
  }

  // Oracle's q'[…]', where any character can stand in place of the brackets.
  size_t AlternativeQuoteEnd(size_t open) const {
    const std::string_view mark = Head(sql_.substr(open + 1, 4), 1);
    const size_t pair = mark.size() == 1 ? std::string_view("([{<").find(mark) : kNever;
    const std::string close(pair == kNever ? mark : std::string_view(")]}>").substr(pair, 1));
    return After(close + "'", open + 1 + mark.size());
  }

  bool ReadDollarQuote() {
    if (At(at_) != '$' || rules_.dollar_quotes == DollarQuotes::kNone) return false;
    if (IsDigit(At(at_ + 1)) && rules_.dollar_quotes == DollarQuotes::kTagIsName) return false;
    const size_t i = WordEnd(at_ + 1, "");
    if (At(i) != '$') return false;
    Emit(Kind::kString, After(sql_.substr(at_, i + 1 - at_), i + 1));
    return true;
  }

  // Typographic quotes have no escapes.
  bool ReadCurlyQuote() {
    if (!rules_.has_curly_quotes) return false;
    const bool is_string = Has(at_, "\u2018");
    if (!is_string && !Has(at_, "\u201c")) return false;
    Emit(is_string ? Kind::kString : Kind::kQuotedName,
         After(is_string ? "\u2019" : "\u201d", at_));
    return true;
  }

  // In a database that is not known, [a b] may be a name or a subscript. It is read as a name where
  // that hides no quote, comment or bracket.
  bool ReadPlainQuotedName() {
    if (!Contains(rules_.possible_name_quotes, At(at_))) return false;
    const size_t close = sql_.find_first_of("[]`'\"(){};*", at_ + 1);
    if (At(close) != (At(at_) == '[' ? ']' : '`')) return false;
    if (sql_.substr(at_, close - at_).find("--") != kNever) return false;
    Emit(Kind::kQuotedName, close + 1);
    return true;
  }

  bool ReadMoney() {
    if (!rules_.has_money) return false;
    const bool is_dollar = At(at_) == '$' && !IsLetterAt(at_ + 1);
    const size_t sign = is_dollar ? 1 : CurrencySign(sql_.substr(at_));
    if (sign == 0) return false;
    size_t i = at_ + sign;
    while (At(i) == ' ') ++i;
    const bool has_amount = IsDigit(At(i)) || At(i) == '.';
    Emit(Kind::kNumber, has_amount ? DecimalEnd(i) : at_ + sign);
    return true;
  }

  bool IsLetterAt(size_t i) const {
    if (IsAscii(At(i))) return IsLetter(At(i));
    if (rules_.has_money && CurrencySign(sql_.substr(i)) > 0) return false;
    return rules_.has_unicode_letters && SpaceAt(i) == 0;
  }

  size_t WordEnd(size_t i, std::string_view symbols) const {
    while (IsLetterAt(i) || IsDigit(At(i)) || Contains(symbols, At(i))) ++i;
    return i;
  }

  void ReadWord() {
    const size_t end = WordEnd(at_ + 1, rules_.word_parts);
    const bool has_quote = Contains(rules_.prefixed_quotes, At(end));
    const std::string prefix = has_quote ? Lower(sql_.substr(at_, end - at_)) : "";
    if (prefix.empty() || !IsOneOf(prefix, rules_.string_prefixes)) {
      Emit(Kind::kWord, end);
    } else if (prefix == "e") {
      Emit(Kind::kString, EscapeStringEnd(end));
    } else {
      Emit(Kind::kString, prefix.ends_with('q') ? AlternativeQuoteEnd(end) : QuoteEnd(end));
    }
  }

  size_t DigitsEnd(size_t i) const {
    while (IsDigit(At(i))) ++i;
    return i;
  }

  size_t DecimalEnd(size_t i) const {
    i = DigitsEnd(i);
    return At(i) == '.' ? DigitsEnd(i + 1) : i;
  }

  size_t NumberEnd() const {
    if (Has(at_, "0x") || Has(at_, "0X")) {
      size_t i = at_ + 2;
      while (IsHexDigit(At(i))) ++i;
      return i;
    }
    const size_t i = DecimalEnd(at_);
    if (At(i) != 'e' && At(i) != 'E') return i;
    const size_t exponent = i + (At(i + 1) == '+' || At(i + 1) == '-' ? 2 : 1);
    return IsDigit(At(exponent)) || rules_.has_empty_exponents ? DigitsEnd(exponent) : i;
  }

  void ReadNumber() {
    const size_t end = NumberEnd();
    const size_t word_end = rules_.digit_word_parts ? WordEnd(at_, *rules_.digit_word_parts) : end;
    const bool has_exponent =
        At(at_ + 1) != 'x' && sql_.substr(at_, end - at_).find_first_of("eE") != kNever;
    if (word_end > end && !has_exponent) {
      Emit(Kind::kWord, word_end);
    } else {
      Emit(Kind::kNumber, end);
    }
  }

  // Whether a dot here qualifies a name, as in sales.2024_orders, and so starts no number.
  bool FollowsName() const {
    if (rules_.has_numbers_after_names || lexemes_.empty()) return false;
    const Lexeme& last = lexemes_.back();
    return last.end() == at_ && (last.kind == Kind::kWord || last.kind == Kind::kQuotedName);
  }

  void ReadLexeme() {
    const char c = sql_[at_];
    if (ReadDollarQuote() || ReadCurlyQuote() || ReadPlainQuotedName() || ReadMoney()) return;
    if (Contains(rules_.name_quotes, c)) {
      Emit(Kind::kQuotedName, QuoteEnd(at_));
    } else if (c == '\'' || c == '"') {
      Emit(Kind::kString, QuoteEnd(at_));
    } else if (IsDigit(c) || (c == '.' && IsDigit(At(at_ + 1)) && !FollowsName())) {
      ReadNumber();
    } else if (IsLetterAt(at_) || Contains(rules_.word_starts, c)) {
      ReadWord();
    } else {
      Emit(Kind::kSymbol, at_ + (IsAscii(c) ? 1 : Head(sql_.substr(at_, 4), 1).size()));
    }
  }

  const LexingTraits& rules_;
  std::string_view sql_;
  size_t at_ = 0;
  std::vector<Lexeme> lexemes_;
};

}  // namespace

std::vector<Lexeme> Lex(Dialect dialect, std::string_view sql) {
  return Lexer(TraitsOf(dialect).lexing, sql).Run();
}

std::vector<Lexeme> LexWithAnsiQuotes(Dialect dialect, std::string_view sql) {
  LexingTraits rules = TraitsOf(dialect).lexing;
  rules.name_quotes = "`\"";
  rules.backslash_quotes = "'";
  return Lexer(rules, sql).Run();
}

}  // namespace weir::sql
