#include "lang/column_notes.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <utility>

#include "base/text.h"
#include "base/value.h"
#include "lang/literal.h"

namespace weir::lang {
namespace {

using RuleKind = Rule::Kind;

constexpr auto kRuleForms = std::to_array<RuleForm>({
    {"not_null", RuleKind::kNotNull, "not_null", "No value is NULL"},
    {"unique", RuleKind::kUnique, "unique", "No two rows have the same value"},
    {"unique_with", RuleKind::kUnique, "unique_with(other|another)",
     "No two rows have the same values in this column and those"},
    {"accepted", RuleKind::kAcceptedValues, "accepted(a|b)", "Each value is one of these"},
    {"range", RuleKind::kRange, "range(0..100)", "Each number or time is within these ends"},
    {"pattern", RuleKind::kPattern, "pattern('[A-Z]+')", "Each whole value matches"},
    {"references", RuleKind::kReferences, "references(node.column)",
     "Each value is in that column of that node"},
    {"fresh", RuleKind::kFreshness, "fresh(2d)", "The newest time is at most that old"},
});

// Thrown by a NoteScanner.
struct Misread {
  std::string message;
  std::string hint;
};

// 0 for what is not such as 90m, 12h, 2d or 1w.
int64_t ReadMinutes(std::string_view text) {
  constexpr std::string_view kUnits = "mhdw";
  constexpr std::array<int64_t, 4> kMinutes = {1, 60, 1440, 10'080};
  uint32_t count = 0;
  const char* end = std::from_chars(text.data(), text.data() + text.size(), count).ptr;
  const std::string_view unit = Trim(text.substr(static_cast<size_t>(end - text.data())));
  const size_t index = unit.size() == 1 ? kUnits.find(unit[0]) : std::string_view::npos;
  return index == std::string_view::npos || count > 1'000'000 ? 0 : count * kMinutes.at(index);
}

// False when the text is no range.
bool ReadRange(const std::string& text, Rule& rule) {
  const size_t dots = text.find("..");
  if (dots == std::string::npos) return false;
  rule.min = Trim(text.substr(0, dots));
  rule.max = Trim(text.substr(dots + 2));
  if (IsNumber(rule.min) && IsNumber(rule.max) &&
      std::strtod(rule.min.c_str(), nullptr) > std::strtod(rule.max.c_str(), nullptr))
    throw Misread{"this range can never hold: its minimum is above its maximum"};
  return !rule.min.empty() || !rule.max.empty();
}

// False when they are not what the rule takes.
bool TakeArguments(const RuleForm& form, const std::vector<std::string>& arguments, Rule& rule) {
  if (form.kind == RuleKind::kUnique) rule.columns = {rule.column};
  if (form.example == form.word) return arguments.empty();
  if (arguments.empty()) return false;
  if (form.kind == RuleKind::kAcceptedValues || form.kind == RuleKind::kUnique) {
    std::vector<std::string>& list = form.kind == RuleKind::kUnique ? rule.columns : rule.values;
    list.insert(list.end(), arguments.begin(), arguments.end());
    return true;
  }
  const std::string text = Join(arguments, "|");
  if (form.kind == RuleKind::kRange) return ReadRange(text, rule);
  if (form.kind == RuleKind::kFreshness) return (rule.minutes = ReadMinutes(text)) > 0;
  if (form.kind == RuleKind::kPattern) return !(rule.pattern = text).empty();
  const size_t dot = text.rfind('.');
  if (dot == std::string::npos) return false;
  rule.other_table = text.substr(0, dot);
  rule.other_column = text.substr(dot + 1);
  return !rule.other_table.empty() && !rule.other_column.empty();
}

class NoteScanner {
 public:
  // With `is_in_place`, `where` is the text's own place, so each part of it has one too.
  NoteScanner(std::string_view text, const Location& where, bool is_in_place)
      : text_(text), where_(where), is_in_place_(is_in_place) {}

  void ReadNote(ColumnNote& note) {
    note.name = Peek() == '"' ? Quoted() : std::string(Until(": \t\""));
    note.location = Part();
    if (note.name.empty()) throw Misread{"a column's name is missing", kUsage};
    if (Take(':') && Peek() != '"' && Peek() != '\0') ReadRules(note);
    if (Peek() == '"') {
      start_ = at_;
      note.description = Quoted();
    }
    RequireEnd();
  }

  void ReadRules(ColumnNote& note) {
    do {
      note.rules.push_back(ReadRule(note.name));
    } while (Take(',') && Peek() != '"');
  }

  void RequireEnd() {
    if (Peek() == '\0') return;
    start_ = std::exchange(at_, text_.size());
    throw Misread{fmt::format("'{}' is not expected here", text_.substr(start_)), kUsage};
  }

  // Of what was read last.
  Location Part() const {
    return is_in_place_ ? Location{where_.file, where_.offset + start_, at_ - start_} : where_;
  }

 private:
  static constexpr const char* kUsage =
      R"(write -- @column name: unique, not_null "What it means")";

  char Peek() {
    at_ = std::min(text_.find_first_not_of(" \t", at_), text_.size());
    return at_ < text_.size() ? text_[at_] : '\0';
  }

  bool Take(char wanted) {
    if (Peek() != wanted) return false;
    ++at_;
    return true;
  }

  std::string_view Until(std::string_view ends) {
    const size_t start = std::exchange(at_, std::min(text_.find_first_of(ends, at_), text_.size()));
    return text_.substr(start, at_ - start);
  }

  // As in SQL, a quote inside is written twice.
  std::string Quoted() {
    const char quote = text_[at_];
    std::string text;
    while (true) {
      ++at_;
      text += Until({&quote, 1});
      if (at_ == text_.size()) throw Misread{"this quote is never closed"};
      ++at_;
      if (at_ == text_.size() || text_[at_] != quote) return text;
      text += quote;
    }
  }

  // Up to a `|` or a `)` that is in no brackets of its own.
  std::string Argument() {
    if (Peek() == '\'' || Peek() == '"') return Quoted();
    const size_t start = at_;
    for (int depth = 0; at_ < text_.size(); ++at_) {
      if (depth == 0 && (text_[at_] == '|' || text_[at_] == ')')) break;
      depth += text_[at_] == '(' ? 1 : text_[at_] == ')' ? -1 : 0;
      if (text_[at_] == '\\' && at_ + 1 < text_.size()) ++at_;
    }
    const std::string_view text = Trim(text_.substr(start, at_ - start));
    if (text.empty()) throw Misread{"a value is missing here", "the empty text is written ''"};
    return std::string(text);
  }

  std::vector<std::string> Arguments() {
    std::vector<std::string> arguments;
    if (!Take('(')) return arguments;
    do {
      arguments.push_back(Argument());
    } while (Take('|'));
    if (!Take(')')) throw Misread{"a ) is missing", "separate several values by |"};
    return arguments;
  }

  WrittenRule ReadRule(const std::string& column) {
    Peek();
    start_ = at_;
    const std::string word(Until("(,: \t\""));
    const auto* form = std::ranges::find(kRuleForms, word, &RuleForm::word);
    if (form == kRuleForms.end()) {
      std::vector<std::string> words;
      for (const RuleForm& known : kRuleForms) words.emplace_back(known.word);
      throw Misread{fmt::format("there is no rule '{}'", word),
                    Suggest(word == "not" ? "not null" : word, words)};
    }
    Rule rule{.kind = form->kind, .column = column};
    const std::vector<std::string> arguments = Arguments();
    const bool is_quoted =
        text_.substr(start_, at_ - start_).find_first_of("'\"") != std::string_view::npos;
    if (word == "accepted" && arguments.size() == 1 && Contains(arguments[0], ',') && !is_quoted)
      throw Misread{"values are separated by |",
                    "write accepted(a|b), or quote a value with a comma"};
    if (!TakeArguments(*form, arguments, rule))
      throw Misread{fmt::format("the rule {} is written as in {}", word, form->example)};
    if (Take(':')) {
      Peek();
      const std::string_view severity = Until(", \t\"");
      rule.is_error = severity != "warning";
      if (rule.is_error && severity != "error")
        throw Misread{fmt::format("unknown severity '{}'", severity), "write error or warning"};
    }
    return {std::move(rule), word, std::string(Trim(text_.substr(start_, at_ - start_))), Part()};
  }

  std::string_view text_;
  Location where_;
  bool is_in_place_;
  size_t at_ = 0;
  size_t start_ = 0;
};

}  // namespace

std::span<const RuleForm> RuleForms() {
  return kRuleForms;
}

std::optional<ColumnNote> ParseColumnNote(const Location& text, Problems& problems) {
  NoteScanner scanner(std::string_view(text.file->text).substr(text.offset, text.length), text,
                      true);
  ColumnNote note;
  try {
    scanner.ReadNote(note);
  } catch (const Misread& flaw) {
    problems.AddError("invalid-rule", scanner.Part(), flaw.message, flaw.hint);
  }
  return note.name.empty() ? std::nullopt : std::optional(std::move(note));
}

void ParseRules(std::string_view text, const Location& where, ColumnNote& note,
                Problems& problems) try {
  NoteScanner scanner(text, where, false);
  scanner.ReadRules(note);
  scanner.RequireEnd();
} catch (const Misread& flaw) {
  problems.AddError("invalid-rule", where, flaw.message, flaw.hint);
}

std::string WriteColumnNote(const std::string& name, const std::vector<std::string>& rules,
                            const std::string& description) {
  std::string text = (IsIdentifier(name) ? name : QuoteName(name)) + ":";
  if (!rules.empty()) text += " " + Join(rules, ", ");
  if (!description.empty()) text += " " + QuoteName(description);
  return ReplaceAll(ReplaceAll(text, "\r", ""), "\n", " ");
}

}  // namespace weir::lang
