#include "worker/readers/layout/body.h"

#include <fmt/core.h>

#include <deque>
#include <map>
#include <utility>

#include "base/text.h"
#include "worker/readers/layout/row_rules.h"
#include "worker/readers/layout/totals.h"

namespace weir::worker {
namespace {

using Judgement = RowRules::Judgement;
using Mention = TotalsFinder::Mention;

// More odd rows than this in a row are no footer.
constexpr size_t kLongestFooter = 100;

// The rules by which a row is left out.
enum class Rule : uint8_t { kComment, kRepeatedHeader, kRemark, kTotal, kFooter };

struct RuleText {
  const char* rows;
  const char* undo;
};

RuleText TextOfRule(Rule rule) {
  switch (rule) {
    case Rule::kComment:
      return {"comment line", "comment to ''"};
    case Rule::kRepeatedHeader:
      return {"repeated header line", "all_rows to true"};
    case Rule::kRemark:
      return {"remark", "all_rows to true"};
    case Rule::kTotal:
      return {"total", "totals to keep"};
    case Rule::kFooter:
      break;
  }
  return {"footer line", "skip_footer to 0"};
}

// A row that is like the table's first rows is data at once. An odd one waits, since what it is
// depends on whether data follows it.
class BodySurvey {
 public:
  BodySurvey(const RowSource& source, const TableHead& head, const ReadOptions& options)
      : source_(source),
        head_(head),
        options_(options),
        rules_(head, options, source.is_sheet),
        totals_(head),
        next_number_(head.first_data_row) {}

  LeftOut Run(FileReading& reading) && {
    if (options_.skip_footer.value_or(0) > 0) FindFooterByCount();
    source_.read([&](const FileRow& row) {
      if (row.number >= left_out_.footer) return false;
      if (row.number >= head_.first_data_row && row.Extent() > 0) Add(row);
      return true;
    });
    options_.skip_footer ? SettleAmongData() : SettleBelowData();
    RefuseUnclearRow();
    LeaveOutTotals();
    for (const auto& [rule, mentions] : by_rule_) Report(rule, mentions, reading);
    std::ranges::sort(left_out_.numbers);
    return std::move(left_out_);
  }

 private:
  struct OddRow {
    FileRow row;
    bool is_set_apart = false;
  };

  struct RuleTally {
    uint64_t count = 0;
    std::vector<Mention> first;
  };

  void FindFooterByCount() {
    uint64_t end = 0;
    source_.read([&](const FileRow& row) {
      if (row.Extent() > 0) end = row.number + 1;
      return true;
    });
    left_out_.footer = end - std::min<uint64_t>(end, options_.skip_footer.value());
  }

  void Add(const FileRow& row) {
    const bool follows_gap = row.number > std::exchange(next_number_, row.number + 1);
    if (options_.IsComment(row)) return LeaveOut(Rule::kComment, row);
    if (options_.all_rows) return;
    if (follows_gap) totals_.Break();
    is_set_apart_ |= follows_gap && has_data_;
    if (row.has_broken_quote) return AddData(row);  // Copying it gives the error.
    if (rules_.IsComment(row)) return LeaveOut(Rule::kComment, row);
    if (rules_.IsRepeatedHeader(row)) {
      SettleBelowData();
      totals_.Break();
      is_set_apart_ = has_data_ = false;
      return LeaveOut(Rule::kRepeatedHeader, row);
    }
    if (rules_.IsReorderedHeader(row)) {
      throw JobError(fmt::format("{}: the header comes again with other columns, as {}",
                                 source_.Where(row.line), row.Quoted()),
                     "load the parts as files of their own; if it is data, set all_rows to true");
    }
    // What kind of candidate it is depends on the rows above it, so those that wait come first.
    if (!odd_.empty() && totals_.Classify(row)) SettleAmongData();
    if (const std::optional<TotalCandidate> candidate = totals_.Classify(row)) {
      is_set_apart_ = totals_.AddCandidate(row, *candidate);
      has_data_ = true;
      return;
    }
    const bool is_statistic = is_set_apart_ && IsStatisticLabel(row.At(row.FirstFilled()));
    if (!is_statistic && !rules_.Describe(row).Any()) return AddData(row);
    // The title of a second table stands between the gap and its header.
    const bool follows_title = !odd_.empty() && odd_.back().is_set_apart &&
                               odd_.back().row.CountFilled() == 1 && row.CountFilled() > 1 &&
                               rules_.Describe(row).matches == 0;
    odd_.push_back({row, std::exchange(is_set_apart_, false) || follows_title});
    if (odd_.size() > kLongestFooter) SettleFirstAmongData();
  }

  void AddData(const FileRow& row) {
    SettleAmongData();
    totals_.Accumulate(row);
    is_set_apart_ = false;
    has_data_ = true;
  }

  void SettleFirstAmongData() {
    const OddRow& odd = odd_.front();
    const Judgement judgement = rules_.JudgeAmongData(odd.row, odd.is_set_apart);
    if (judgement == Judgement::kRemark) {
      LeaveOut(Rule::kRemark, odd.row);
    } else {
      if (judgement == Judgement::kUnclear && !options_.skip_footer) NoteUnclear(odd.row);
      totals_.Accumulate(odd.row);
      has_data_ = true;
    }
    odd_.pop_front();
  }

  void SettleAmongData() {
    while (!odd_.empty()) SettleFirstAmongData();
  }

  // Once a line is below the table, so are those after it, unless they look like its rows.
  void SettleBelowData() {
    bool is_below = false;
    for (const OddRow& odd : std::exchange(odd_, {})) {
      Judgement judgement = rules_.JudgeBelowData(odd.row, odd.is_set_apart || is_below);
      if (is_below && judgement != Judgement::kRemark) {
        const RowRules::Oddity how = rules_.Describe(odd.row);
        const bool is_like_data = how.matches > 0 && how.clashes == 0 && !how.is_ragged;
        judgement = is_like_data ? Judgement::kUnclear : Judgement::kRemark;
      }
      if (judgement == Judgement::kUnclear && !options_.skip_footer) NoteUnclear(odd.row);
      if (judgement != Judgement::kRemark) {
        totals_.Accumulate(odd.row);
        continue;
      }
      LeaveOut(Rule::kFooter, odd.row);
      is_below = true;
    }
  }

  void NoteUnclear(const FileRow& row) {
    if (!unclear_) unclear_ = {row.number, row.line, row.Quoted()};
  }

  void RefuseUnclearRow() const {
    if (!unclear_) return;
    throw JobError(fmt::format("{}: the table may end before the row {}",
                               source_.Where(unclear_->line), unclear_->text),
                   fmt::format("set skip_footer to {} if it does, or to 0 if that row is data",
                               next_number_ - unclear_->number));
  }

  void LeaveOutTotals() {
    if (options_.totals == "keep" || options_.all_rows) return;
    TotalsFinder::Verdict verdict = std::move(totals_).Finish(options_.totals == "drop");
    if (verdict.doubtful) {
      throw JobError(fmt::format("{}: the row {} {}", source_.Where(verdict.doubtful->line),
                                 verdict.doubtful->text, verdict.doubt),
                     "set totals to drop if it is a total, or to keep if it is data");
    }
    for (Mention& total : verdict.totals) LeaveOut(Rule::kTotal, std::move(total));
  }

  void LeaveOut(Rule rule, const FileRow& row) {
    LeaveOut(rule, {row.number, row.line, row.Quoted()});
  }

  void LeaveOut(Rule rule, Mention row) {
    constexpr size_t kMostQuoted = 5;
    left_out_.numbers.push_back(row.number);
    RuleTally& tally = by_rule_[rule];
    if (++tally.count <= kMostQuoted) tally.first.push_back(std::move(row));
  }

  void Report(Rule rule, const RuleTally& tally, FileReading& reading) const {
    std::vector<std::string> quoted;
    for (const Mention& row : tally.first) quoted.push_back(row.text);
    if (tally.count > quoted.size()) quoted.emplace_back("…");
    const RuleText text = TextOfRule(rule);
    reading.Inform(fmt::format("{}: left out {}: {}; to keep such rows, set {}",
                               source_.Where(tally.first[0].line), Counted(tally.count, text.rows),
                               Join(quoted, ", "), text.undo));
  }

  const RowSource& source_;
  const TableHead& head_;
  const ReadOptions& options_;
  RowRules rules_;
  TotalsFinder totals_;
  uint64_t next_number_;
  bool has_data_ = false;
  bool is_set_apart_ = false;
  std::deque<OddRow> odd_;
  std::optional<Mention> unclear_;
  std::map<Rule, RuleTally> by_rule_;
  LeftOut left_out_;
};

}  // namespace

bool LeftOut::Has(const FileRow& row) const {
  return row.number >= footer || std::ranges::binary_search(numbers, row.number);
}

LeftOut SurveyBody(const RowSource& source, const TableHead& head, const ReadOptions& options,
                   FileReading& reading) {
  return BodySurvey(source, head, options).Run(reading);
}

}  // namespace weir::worker
