#include "worker/readers/layout/total_candidate.h"

#include <charconv>

#include "base/text.h"
#include "worker/readers/values/amounts.h"
#include "worker/readers/values/plain_values.h"

namespace weir::worker {
namespace {

bool HasAmount(const FileRow& row) {
  for (size_t field = 0; field < row.cells.size(); ++field) {
    if (ReadAmount(row.At(field), '.') || ReadAmount(row.At(field), ',')) return true;
  }
  return false;
}

bool IsAmountOrNone(std::string_view text) {
  return ReadAmount(text, '.') || ReadAmount(text, ',') || IsNoValue(text);
}

// It has no key, or only that of its group.
bool LacksLabel(const FileRow& row, const TableHead& head) {
  const size_t key = head.KeyField();
  for (size_t field = key; field < head.patterns.size(); ++field) {
    const ColumnPattern& pattern = head.patterns[field];
    const bool labels =
        field == key || (pattern.is_usually_filled && pattern.kind == TextKind::kText);
    if (labels && row.At(field).empty()) return true;
  }
  return false;
}

bool SharesWord(const std::vector<std::string>& words, const std::vector<std::string>& texts) {
  return std::ranges::any_of(texts, [&](const std::string& text) {
    return std::ranges::find_first_of(words, WordsOf(Head(text, 80))) != words.end();
  });
}

}  // namespace

std::optional<TotalCandidate> AsTotalCandidate(const FileRow& row,
                                               const std::vector<std::string>& above,
                                               const TableHead& head) {
  const std::vector<ColumnPattern>& patterns = head.patterns;
  TotalCandidate candidate;
  TotalLabel label;
  for (size_t field = 0; field < patterns.size() && label.kind == TotalLabel::Kind::kNone;
       ++field) {
    const std::string_view text = row.At(field);
    if (text.empty() || (IsTyped(patterns[field].kind) && IsDigit(text[0]) && IsDigit(text.back())))
      continue;
    label = ReadTotalLabel(text);
    candidate.field = field;
  }
  const bool is_labelled = label.kind != TotalLabel::Kind::kNone;
  if (!is_labelled && !LacksLabel(row, head)) return std::nullopt;
  const size_t key = head.KeyField();
  for (size_t field = 0; field < patterns.size(); ++field) {
    const std::string_view text = row.At(field);
    if (is_labelled && field == candidate.field) {
      candidate.is_sparse |= IsTyped(patterns[field].kind);
    } else if (text.empty()) {
      candidate.is_sparse |= patterns[field].is_usually_filled;
    } else if (text != above[field] && (field == key || !IsAmountOrNone(text))) {
      // A number that starts a row is its id.
      if (!is_labelled) return std::nullopt;
      candidate.has_own_values |= ReadTotalLabel(text).kind == TotalLabel::Kind::kNone;
    }
  }
  if (!HasAmount(row)) return std::nullopt;
  candidate.kind = label.kind;
  candidate.ends_with_total = label.ends_with_total;
  if (label.kind != TotalLabel::Kind::kLoose) return candidate;
  if (candidate.has_own_values) return std::nullopt;
  std::vector<std::string> groups = above;
  std::erase_if(groups,
                [](auto& text) { return ReadTotalLabel(text).kind != TotalLabel::Kind::kNone; });
  const std::vector<std::string>& subject = label.subject;
  const auto is_subject = [&](const std::string& text) {
    const std::vector<std::string> words = WordsOf(Head(text, 80));
    return !std::ranges::search(words, subject).empty();
  };
  if (std::ranges::any_of(groups, is_subject)) {
    candidate.kind = TotalLabel::Kind::kCertain;
  } else if (SharesWord(subject, head.names) || candidate.is_sparse) {
    candidate.kind = TotalLabel::Kind::kPlain;
    candidate.may_be_firm = true;
  }
  return candidate;
}

std::optional<Addend> ReadAddend(std::string_view text, char mark) {
  int64_t digits = 0;
  if (int scale = 0; mark == '.' && PlainValues().AddNumber(text, digits, scale)) {
    double unit = 1;
    for (int i = 0; i < scale; ++i) unit *= 10;
    return Addend{static_cast<double>(digits) / unit, scale};
  }
  const std::optional<Amount> amount = ReadAmount(text, mark);
  if (!amount) return std::nullopt;
  const std::string plain = amount->Plain(mark);
  Addend addend{.scale = amount->shape.scale};
  std::from_chars(plain.data(), plain.data() + plain.size(), addend.value);
  return addend;
}

}  // namespace weir::worker
