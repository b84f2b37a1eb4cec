#include "worker/readers/layout/totals.h"

#include <cmath>
#include <utility>

#include "base/text.h"
#include "worker/readers/values/numbers.h"

namespace weir::worker {
namespace {

using LabelKind = TotalLabel::Kind;

constexpr std::array kMarks = {'.', ','};
constexpr size_t kMostMentions = 1'000'000;

bool MayHoldAddends(const ColumnPattern& pattern) {
  return pattern.kind != TextKind::kDate && pattern.kind != TextKind::kBoolean;
}

}  // namespace

TotalsFinder::TotalsFinder(const TableHead& head)
    : head_(head),
      sums_{std::vector<long double>(2 * head.patterns.size())},
      starts_{sums_},
      previous_(head.patterns.size()) {
  // Groups are named in the first few columns.
  run_starts_.assign(std::min<size_t>(head.patterns.size(), 4), sums_);
}

bool TotalsFinder::AddsUp(const FileRow& row, const TotalCandidate& candidate,
                          const Sums& from) const {
  const bool is_labelled = candidate.kind != LabelKind::kNone;
  size_t adds = 0;
  size_t misses = 0;
  size_t zeros = 0;
  for (size_t field = 0; field < head_.patterns.size(); ++field) {
    const std::string_view text = row.At(field);
    if (text.empty() || !MayHoldAddends(head_.patterns[field])) continue;
    if (row.cells[field].mark == FileCell::Mark::kUncalculated) {
      adds += is_labelled ? 1 : 0;
      continue;
    }
    bool is_number = false;
    std::optional<double> matched;
    for (size_t mark = 0; mark < kMarks.size(); ++mark) {
      const std::optional<Addend> total = ReadAddend(text, kMarks.at(mark));
      if (!total) continue;
      is_number = true;
      // A labelled total may be shown with fewer decimals than the rows that it sums.
      const long double slack = (is_labelled ? 0.5L * std::pow(10.0L, -total->scale) : 0) + 1e-9L +
                                1e-13L * std::abs(total->value);
      const size_t at = 2 * field + mark;
      const long double sum = sums_.values[at] - from.values[at];
      if (std::abs(sum - total->value) < slack && (!matched || *matched == 0))
        matched = total->value;
    }
    if (candidate.has_own_values && field == head_.KeyField()) matched.reset();
    if (matched) ++(*matched == 0 ? zeros : adds);
    misses += is_number && !matched && text != previous_[field] ? 1 : 0;
  }
  if (candidate.has_own_values) return adds > misses;
  // Beside its sums, a row that is plainly a total may have averages, shares and balances.
  const bool is_plain = candidate.kind >= LabelKind::kPlain;
  if (adds > 0) return adds >= misses || (is_plain && sums_.rows - from.rows > 1);
  return is_plain && zeros > 0 && misses == 0;
}

uint64_t TotalsFinder::Prove(const FileRow& row, const TotalCandidate& candidate,
                             const Group& group) {
  // Where many like it have not added up, only the top and the last break are tried.
  constexpr uint64_t kMany = 20;
  const bool is_usual = group.other_count > kMany + group.adding.size();
  const size_t depth = is_usual ? 1 : candidate.kind == LabelKind::kLoose ? kMany : starts_.size();
  const bool may_be_data = candidate.kind == LabelKind::kLoose || candidate.has_own_values;
  const auto addends = [&](const Sums& from) {
    const uint64_t rows = sums_.rows - from.rows;
    return rows >= (may_be_data ? 2 : 1) && AddsUp(row, candidate, from) ? rows : 0;
  };
  for (size_t back = 1; back <= std::min(starts_.size(), depth + 1); ++back) {
    const size_t at = back > depth ? 0 : starts_.size() - back;
    if (const uint64_t rows = addends(starts_[at])) {
      starts_.resize(at + 1);
      return rows;
    }
  }
  if (candidate.kind < LabelKind::kPlain || candidate.has_own_values) return 0;
  for (size_t field = 0; field < run_starts_.size(); ++field) {
    const bool names_group =
        candidate.kind == LabelKind::kCertain ||
        (field != candidate.field && !row.At(field).empty() && row.At(field) == previous_[field]);
    if (const uint64_t rows = names_group ? addends(run_starts_[field]) : 0) return rows;
  }
  return 0;
}

bool TotalsFinder::ProveFromBelow(const Pending& pending) {
  if (sums_.rows < pending.after.rows + 2 || !AddsUp(pending.row, pending.candidate, pending.after))
    return false;
  Group& group = groups_[pending.label];
  const auto own = std::ranges::find(group.others, pending.row.number, &Mention::number);
  if (own == group.others.end()) return false;
  group.adding.push_back(*own);
  group.others.erase(own);
  --group.other_count;
  // It was counted as data.
  for (size_t at = 0; at < sums_.values.size(); ++at) {
    sums_.values[at] -=
        ReadAddend(pending.row.At(at / 2), kMarks.at(at % 2)).value_or(Addend()).value;
  }
  --sums_.rows;
  return true;
}

void TotalsFinder::Accumulate(const FileRow& row) {
  for (size_t field = 0; field < run_starts_.size(); ++field) {
    const bool is_key = head_.patterns[field].kind != TextKind::kNumber || field == 0;
    if (is_key && !row.At(field).empty() && row.At(field) != previous_[field])
      run_starts_[field] = sums_;
  }
  bool has_number = false;
  for (size_t field = 0; field < head_.patterns.size(); ++field) {
    const std::string_view text = row.At(field);
    if (text.empty()) continue;
    previous_[field] = text;
    const ColumnPattern& pattern = head_.patterns[field];
    // Among text, only amounts with a unit can have a total.
    if (!MayHoldAddends(pattern) || (pattern.kind == TextKind::kText && !IsDigit(text[0])))
      continue;
    const std::optional<Addend> point = ReadAddend(text, '.');
    const bool has_separator = text.find_first_of(".,") != std::string_view::npos;
    const std::optional<Addend> comma =
        !has_separator ? point
        : point && point->scale != 3 && text.find(',') == std::string_view::npos
            ? std::nullopt
            : ReadAddend(text, ',');
    sums_.values[2 * field] += point.value_or(Addend()).value;
    sums_.values[2 * field + 1] += comma.value_or(Addend()).value;
    has_number |= point || comma;
  }
  if (!has_number) return Break();
  ++sums_.rows;
  last_ = {row.number};
}

bool TotalsFinder::AddCandidate(const FileRow& row, const TotalCandidate& candidate) {
  const bool is_labelled = candidate.kind != LabelKind::kNone;
  if (is_labelled && last_pending_) ProveFromBelow(*std::exchange(last_pending_, {}));
  const std::string label = is_labelled ? Lower(row.At(candidate.field)) : "";
  Group& group = groups_[label];
  const uint64_t addends = Prove(row, candidate, group);
  std::vector<Mention>& mentions = addends > 0 ? group.adding : group.others;
  if (addends > 0 || mentions.size() < kMostMentions)
    mentions.push_back({row.number, row.line, row.Quoted()});
  group.most_addends = std::max(group.most_addends, addends);
  group.is_certain |=
      !candidate.has_own_values &&
      (candidate.kind == LabelKind::kCertain ||
       (candidate.kind == LabelKind::kPlain && candidate.is_sparse && !candidate.may_be_firm));
  // Until one of them has proved itself, a row without a label that equals the one above is data.
  const bool is_total = addends > 0 && (is_labelled || group.most_addends > 1);
  if (!is_total) Accumulate(row);
  if (addends == 0) ++group.other_count;
  if (addends == 0 && is_labelled) {
    last_pending_ = Pending{row, candidate, label, sums_};
    if (sums_.rows == 1) first_pending_ = last_pending_;
  }
  if (is_total || !is_labelled || candidate.kind == LabelKind::kCertain) Break();
  last_ = {row.number, addends, candidate.kind >= LabelKind::kPlain || candidate.ends_with_total};
  return is_total;
}

void TotalsFinder::Break() {
  // The earlier half goes, but for the top, when they would take more than 32 MB.
  constexpr size_t kMostSums = 2'000'000;
  if (starts_.back().rows == sums_.rows) return;
  if (starts_.size() > 4 && starts_.size() * (sums_.values.size() + 2) > kMostSums)
    starts_.erase(starts_.begin() + 1, starts_.begin() + std::ssize(starts_) / 2);
  starts_.push_back(sums_);
}

void TotalsFinder::JudgeLabelled(Group& group, bool takes_labels, Verdict& verdict) {
  const auto is_last = [&](const std::vector<Mention>& rows) {
    return !rows.empty() && rows.back().number == last_.number;
  };
  const bool closes_table = group.adding.size() == 1 && is_last(group.adding) && last_.addends > 1;
  // A name that comes often and seldom adds up is a value of its column.
  const bool is_name = !group.is_certain && group.other_count > 2 * group.adding.size() &&
                       (group.other_count > 2 || !is_last(group.others));
  if (!is_name || closes_table)
    verdict.totals.insert(verdict.totals.end(), group.adding.begin(), group.adding.end());
  if (group.others.empty() || is_name || (closes_table && !group.is_certain)) return;
  if (group.adding.empty() && !group.is_certain && !last_.is_plainly_labelled) return;
  if (takes_labels) {
    // Among the rows, only the last of such a name was in doubt.
    const bool takes_all = group.is_certain || !group.adding.empty();
    verdict.totals.insert(verdict.totals.end(),
                          takes_all ? group.others.begin() : group.others.end() - 1,
                          group.others.end());
    return;
  }
  const Mention& doubtful = is_last(group.others) ? group.others.back() : group.others.front();
  if (verdict.doubtful && verdict.doubtful->number < doubtful.number) return;
  verdict.doubtful = doubtful;
  verdict.doubt = "is labelled as a total, but is not the sum of the rows above it";
}

void TotalsFinder::JudgeUnlabelled(Group& group, bool takes_labels, Verdict& verdict) {
  // One sum of a few rows, with no total for the rows below it, is more likely chance.
  const bool is_lone = group.adding.size() == 1 && last_.addends == 0;
  if (group.most_addends < (is_lone ? 5 : 2)) return;
  const bool closes_table =
      group.adding.back().number == last_.number && last_.addends == sums_.rows && sums_.rows > 2;
  if (group.other_count == 0 || (takes_labels && group.adding.size() >= group.other_count)) {
    verdict.totals.insert(verdict.totals.end(), group.adding.begin(), group.adding.end());
  } else if (closes_table && group.adding.size() <= group.other_count) {
    verdict.totals.push_back(group.adding.back());
  } else if (group.adding.size() >= group.other_count && !verdict.doubtful) {
    verdict.doubtful = group.adding.front();
    verdict.doubt = "is the sum of the rows above it, but other rows without a label are not";
  }
}

TotalsFinder::Verdict TotalsFinder::Finish(bool takes_labels) && {
  if (last_pending_) ProveFromBelow(*last_pending_);
  if (first_pending_) ProveFromBelow(*first_pending_);
  Verdict verdict;
  for (auto& [label, group] : groups_) {
    label.empty() ? JudgeUnlabelled(group, takes_labels, verdict)
                  : JudgeLabelled(group, takes_labels, verdict);
  }
  std::ranges::sort(verdict.totals, {}, &Mention::number);
  return verdict;
}

}  // namespace weir::worker
