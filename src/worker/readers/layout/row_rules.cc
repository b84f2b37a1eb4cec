#include "worker/readers/layout/row_rules.h"

#include <set>

#include "base/text.h"
#include "worker/readers/layout/table_start.h"
#include "worker/readers/vocabulary.h"

namespace weir::worker {
namespace {

// A file that is joined to another brings its byte-order mark along.
std::string_view NameIn(const FileRow& row, size_t field) {
  std::string_view text = row.At(field);
  if (text.starts_with("\uFEFF")) text.remove_prefix(3);
  if (text.size() > 1 && text.starts_with('"') && text.ends_with('"'))
    text = text.substr(1, text.size() - 2);
  return text;
}

bool HasSameCells(const FileRow& a, const FileRow& b) {
  for (size_t field = 0; field < std::max(a.cells.size(), b.cells.size()); ++field) {
    if (!SameWord(NameIn(a, field), NameIn(b, field))) return false;
  }
  return true;
}

// ----- or =====, drawn across a report.
bool IsDrawnLine(const FileRow& row) {
  const std::string_view first = row.At(row.FirstFilled());
  return first.size() > 2 && first.find_first_not_of("-=_`") == std::string_view::npos &&
         row.Quoted().find_first_not_of("'-=_` ") == std::string::npos;
}

}  // namespace

RowRules::RowRules(const TableHead& head, const ReadOptions& options, bool is_sheet)
    : head_(head), options_(options), is_sheet_(is_sheet) {
  for (size_t field = head.patterns.size(); field-- > 0;) {
    typed_fields_ += IsTyped(head.patterns[field].kind) ? 1 : 0;
    if (head.names[field].empty() && !head.patterns[field].is_usually_filled) continue;
    first_field_ = field;
    end_field_ = std::max(end_field_, field + 1);
  }
  if (end_field_ == 0) end_field_ = head.names.size();
  const std::vector<FileRow>& rows = head.first_rows;
  size_t remarks = 0;
  size_t gaps = 0;
  for (size_t i = 0; i < rows.size(); ++i) {
    gaps += IsSetApart(rows, i) ? 1 : 0;
    const Oddity odd = Describe(rows[i]);
    if (odd.is_sparse || odd.is_ragged || odd.clashes > 0) continue;
    has_sentences_ |= odd.leads && WordsOf(Head(odd.label, 80)).size() > 2;
    has_hashes_ |= rows[i].At(0).starts_with('#') && end_field_ > 1;
    // Those at the end may be the remarks that are looked for.
    const bool is_followed = i + 1 < rows.size() && !Describe(rows[i + 1]).Any();
    remarks += odd.is_remark && is_followed && !IsSetApart(rows, i) ? 1 : 0;
  }
  const auto worded = std::ranges::count_if(rows, [&](auto& row) {
    const Oddity odd = Describe(row);
    return odd.is_remark && !IsBalanceLabel(odd.label);
  });
  has_remarks_ = remarks > 1 || (gaps == 0 && 2 * worded > std::ssize(rows));
  has_gaps_ = gaps > 2 && 2 * gaps > rows.size();
}

RowRules::Oddity RowRules::Describe(const FileRow& row) const {
  Oddity odd{.filled = row.CountFilled()};
  const size_t first = row.FirstFilled();
  odd.is_outside = first >= end_field_;
  odd.is_wider = odd.filled > end_field_ - first_field_ + 1;
  odd.is_ragged = !is_sheet_ && !head_.Fits(row) &&
                  !(options_.null_padding && row.cells.size() < head_.names.size());
  for (size_t field = 0; field < head_.patterns.size(); ++field) {
    const ColumnPattern& pattern = head_.patterns[field];
    const std::string_view text = row.At(field);
    odd.is_sparse |= text.empty() && pattern.is_usually_filled;
    if (text.empty()) continue;
    const TextKind kind = IsTyped(pattern.kind) ? KindOfText(text) : TextKind::kText;
    if (kind == TextKind::kText && odd.label.empty()) odd.label = text;
    if (!IsTyped(pattern.kind)) continue;
    odd.clashes += kind == TextKind::kText ? 1 : 0;
    odd.matches += kind == pattern.kind ? 1 : 0;
    odd.first_clashes |= kind == TextKind::kText && field == first_field_;
  }
  // After a date or an id, text is a description, and only a balance is a remark.
  odd.leads = odd.label.data() == row.At(first).data();
  odd.is_remark = odd.leads ? (!has_remarks_ || odd.first_clashes) && IsRemark(odd.label)
                            : !has_remarks_ && IsBalanceLabel(odd.label);
  return odd;
}

bool RowRules::IsComment(const FileRow& row) const {
  if (options_.comment) return false;
  if (IsDrawnLine(row)) return end_field_ > 1 || typed_fields_ > 0;
  const std::string_view first = row.At(0);
  if ((!first.starts_with('#') && !first.starts_with("//")) || has_hashes_ ||
      KindOfText(first) != TextKind::kText) {
    return false;
  }
  const Oddity odd = Describe(row);
  const bool is_spaced = first.starts_with("# ") || first.starts_with("// ") || first == "#";
  if (odd.is_ragged || (odd.filled == 1 && odd.first_clashes)) return true;
  return is_spaced && (odd.clashes > 0 || (odd.filled == 1 && odd.is_sparse));
}

bool RowRules::IsRepeatedHeader(const FileRow& row) const {
  if (end_field_ == 1 && typed_fields_ == 0) return false;  // A name may well be a value too.
  const auto repeats = [&](const FileRow& other) { return HasSameCells(row, other); };
  return std::ranges::any_of(head_.header_rows, repeats) ||
         (std::ranges::any_of(head_.rows_above, repeats) && Describe(row).Any());
}

bool RowRules::IsReorderedHeader(const FileRow& row) const {
  const auto is_name = [&](size_t field) {
    return std::ranges::any_of(head_.names,
                               [&](auto& name) { return SameWord(name, NameIn(row, field)); });
  };
  if (row.At(first_field_).empty() || !is_name(first_field_)) return false;
  std::set<std::string> names;
  for (size_t field = 0; field < row.cells.size(); ++field) {
    if (!row.At(field).empty() && is_name(field)) names.insert(Lower(row.At(field)));
  }
  const Oddity odd = Describe(row);
  if (typed_fields_ == 0) return names.size() > 1 && names.size() == end_field_ - first_field_;
  return odd.clashes > 0 && odd.matches == 0 && names.size() > 1 && 2 * names.size() > odd.filled;
}

RowRules::Judgement RowRules::JudgeAmongData(const FileRow& row, bool is_set_apart) const {
  const Oddity odd = Describe(row);
  is_set_apart &= !has_gaps_;
  if (odd.is_outside && !odd.is_ragged && odd.filled <= 2) return Judgement::kRemark;
  const bool lacks_key = odd.first_clashes || row.At(first_field_).empty();
  if (odd.is_remark && IsBalanceLabel(odd.label))
    return lacks_key || odd.is_ragged ? Judgement::kRemark : Judgement::kData;
  const bool is_alone = odd.filled == 1 && end_field_ > 1;
  if (odd.is_remark && ((odd.first_clashes && odd.matches == 0) ||
                        (is_alone && (odd.is_ragged || IsPageMark(odd.label))))) {
    return Judgement::kRemark;
  }
  const bool starts_table = odd.filled > 1 && odd.matches == 0 && (odd.clashes > 0 || odd.is_wider);
  return is_set_apart && (starts_table || (odd.is_remark && odd.Any() && odd.matches == 0))
             ? Judgement::kUnclear
             : Judgement::kData;
}

RowRules::Judgement RowRules::JudgeBelowData(const FileRow& row, bool is_set_apart) const {
  const Oddity odd = Describe(row);
  is_set_apart &= !has_gaps_;
  if (odd.is_outside && !odd.is_ragged) return Judgement::kRemark;
  if (const std::optional<Judgement> worded = JudgeByWords(odd, is_set_apart)) return *worded;

  const bool is_prose = odd.label.find(' ') != std::string_view::npos && odd.matches == 0;
  const size_t words = is_prose ? WordsOf(odd.label).size() : 1;
  if (odd.first_clashes && (odd.is_sparse || odd.is_ragged))
    return is_set_apart || is_prose ? Judgement::kRemark : Judgement::kUnclear;
  if (!is_set_apart) {
    const bool is_sentence = odd.filled == 1 && odd.is_sparse && words > 4 && typed_fields_ > 0;
    return is_sentence && !has_sentences_ ? Judgement::kUnclear : Judgement::kData;
  }
  if (odd.matches > 0 && !odd.first_clashes && !odd.is_ragged) return Judgement::kData;
  const bool reaches_out = odd.clashes > 0 && row.Extent() > end_field_;
  const bool is_sentence = odd.filled == 1 && odd.is_sparse && words > 2;
  if (reaches_out || (is_sentence && !has_sentences_) || (odd.is_ragged && odd.clashes > 0))
    return Judgement::kRemark;
  return odd.clashes > 0 || odd.is_ragged || (odd.filled == 1 && odd.is_sparse)
             ? Judgement::kUnclear
             : Judgement::kData;
}

// Words alone leave a row out only if they are those of a balance. Others need a second sign.
std::optional<RowRules::Judgement> RowRules::JudgeByWords(const Oddity& odd,
                                                          bool is_set_apart) const {
  const bool is_all_text = typed_fields_ == 0 && !is_set_apart && !odd.is_sparse;
  if (odd.is_remark && IsBalanceLabel(odd.label) && !is_all_text) return Judgement::kRemark;
  if (!odd.leads) return std::nullopt;
  const bool is_misshapen = odd.is_sparse || odd.clashes > 0;
  const bool cannot_be_data = odd.first_clashes || odd.is_ragged;
  if (IsStatisticLabel(odd.label) || ReadTotalLabel(odd.label).kind >= TotalLabel::Kind::kPlain) {
    if (is_set_apart || cannot_be_data) return Judgement::kRemark;
    if (odd.filled == 1 && odd.is_sparse && !IsStatisticLabel(odd.label))
      return Judgement::kUnclear;
  }
  if (!odd.is_remark) return std::nullopt;
  const bool is_plain = IsPlainRemark(odd.label);
  const int signs =
      (is_plain ? 1 : 0) + (is_set_apart ? 1 : 0) + (is_misshapen && odd.matches == 0 ? 1 : 0);
  if (signs > 1 || (cannot_be_data && odd.matches == 0)) return Judgement::kRemark;
  return signs == 1 || cannot_be_data ? Judgement::kUnclear : Judgement::kData;
}

}  // namespace weir::worker
