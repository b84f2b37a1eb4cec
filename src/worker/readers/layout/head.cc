#include "worker/readers/layout/head.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "worker/readers/layout/table_start.h"
#include "worker/readers/values/amounts.h"
#include "worker/readers/vocabulary.h"

namespace weir::worker {
namespace {

using RowSpan = std::span<const FileRow>;

size_t WidthOf(RowSpan rows) {
  size_t width = 0;
  for (const FileRow& row : rows) width = std::max(width, row.cells.size());
  return width;
}

bool HasRepeatedName(const FileRow& row) {
  std::set<std::string> names;
  for (size_t field = 0; field < row.cells.size(); ++field) {
    if (!row.At(field).empty() && !names.insert(Lower(row.At(field))).second) return true;
  }
  return false;
}

// Whether `row` lacks a name in a field, from `first` on, where `other` has one.
bool HasGapBeside(const FileRow& row, const FileRow& other, size_t first = 0) {
  for (size_t field = first; field < other.cells.size(); ++field) {
    if (row.At(field).empty() && !other.At(field).empty()) return true;
  }
  return false;
}

bool NamesEveryColumn(const FileRow& row, const FileRow& other) {
  return !HasGapBeside(row, other) && !HasRepeatedName(row);
}

// One name for each column. A group's name holds until the next group's, as over merged cells.
std::vector<std::string> JoinNames(RowSpan rows) {
  std::vector<std::string> names;
  std::vector<std::string> parts(rows.size());
  for (size_t field = 0; field < WidthOf(rows); ++field) {
    size_t level = 0;
    while (level < rows.size() && rows[level].At(field).empty()) ++level;
    for (size_t below = level == rows.size() ? 0 : level; below < rows.size(); ++below)
      parts[below] = rows[below].At(field);
    std::vector<std::string> filled;
    for (const std::string& part : parts) {
      if (!part.empty() && !Contains(filled, part)) filled.push_back(part);
    }
    names.push_back(Join(filled, " "));
  }
  return names;
}

// kg, (EUR), [m/s] or a dash.
bool IsUnitCell(std::string_view text) {
  const bool is_bracketed =
      text.size() > 2 && (text[0] == '(' || text[0] == '[') && !IsNoValue(text);
  return text == "-" || (is_bracketed && KindOfText(text) == TextKind::kText) ||
         (KindOfText(text) == TextKind::kText && ReadAmount("1.0 " + std::string(text), '.'));
}

// What the row below a header is.
enum class SecondRow : uint8_t { kData, kUnits, kNames, kUnclear };

// Of the two rows at the top of `rows`.
SecondRow JudgeSecondRow(RowSpan rows) {
  if (rows.size() < 3) return SecondRow::kData;
  const FileRow& upper = rows[0];
  const FileRow& lower = rows[1];
  const std::vector<ColumnPattern> patterns = FindPatterns(rows.subspan(2), lower.cells.size());
  size_t units = 0;
  size_t names = 0;   // Over columns that hold no other text.
  size_t labels = 0;  // Over text.
  bool has_digit = false;
  bool has_no_value = false;
  for (size_t field = 0; field < patterns.size(); ++field) {
    const std::string_view text = lower.At(field);
    if (text.empty()) continue;
    units += IsUnitCell(text) ? 1 : 0;
    const bool is_typed = IsTyped(patterns[field].kind);
    labels += is_typed ? 0 : 1;
    has_no_value |= is_typed && IsNoValue(text);
    if (!is_typed || KindOfText(text) != TextKind::kText || patterns[field].texts > 0) continue;
    ++names;
    has_digit |= std::ranges::any_of(text, IsDigit);
  }
  const bool has_text_column =
      std::ranges::count(patterns, TextKind::kText, &ColumnPattern::kind) > 0;
  if (units == lower.CountFilled() && (names > 0 || (has_text_column && labels == 0)))
    return SecondRow::kUnits;
  const std::string_view first = lower.At(lower.FirstFilled());
  const bool is_heading = lower.CountFilled() == 1 && lower.FirstFilled() == upper.FirstFilled();
  if (is_heading || IsBalanceLabel(first) || first.starts_with("# ") || IsSetApart(rows, 1))
    return SecondRow::kData;

  const RowRole role = RoleOfFirst(rows.subspan(1));
  const bool has_groups = HasGapBeside(upper, lower, upper.FirstFilled()) || HasRepeatedName(upper);
  if (role == RowRole::kAny) {
    const bool has_inner_gap = upper.CountFilled() < upper.Extent() - upper.FirstFilled();
    const bool is_all_text = std::ranges::none_of(patterns, IsTyped, &ColumnPattern::kind);
    return is_all_text && has_inner_gap && has_groups && NamesEveryColumn(lower, upper)
               ? SecondRow::kUnclear
               : SecondRow::kData;
  }
  if (role != RowRole::kNames || has_no_value) return SecondRow::kData;
  // Of a row of names, what is neither is a year or a date. One alone may well be a value.
  const size_t periods = lower.CountFilled() - names - labels;
  if (has_groups && (names > 0 || periods > 1 || upper.CountFilled() == 1))
    return SecondRow::kNames;
  const bool has_stray =
      std::ranges::any_of(patterns, [](auto& it) { return IsTyped(it.kind) && it.texts > 0; });
  if (periods == 1 || (periods > 1 && has_stray) || names + periods == 0) return SecondRow::kData;
  if ((has_text_column && labels == 0) || (upper.At(0).empty() && HasRepeatedName(lower)))
    return SecondRow::kNames;
  return names + periods > 1 || (!has_digit && rows.size() > 3) ? SecondRow::kUnclear
                                                                : SecondRow::kData;
}

// A line such as ---,--- that some tools draw below a header.
bool IsUnderline(const FileRow& row) {
  const std::string_view first = row.At(row.FirstFilled());
  return first.size() > 1 && row.Quoted().find_first_not_of("'-= ") == std::string::npos;
}

class HeadFinder {
 public:
  HeadFinder(const RowSource& source, const ReadOptions& options, FileReading& reading)
      : source_(source),
        options_(options),
        reading_(reading),
        rows_(ReadFirstRows(source, options)) {}

  std::optional<TableHead> Find() && {
    if (rows_.empty()) return std::nullopt;
    head_.is_whole = rows_.size() < kHeadRows;
    if (!options_.skip && options_.range.empty()) FindStart();
    const size_t end = start_ + CountHeaderRows();
    const RowSpan rows(rows_);
    const RowSpan header = rows.subspan(start_, end - start_);
    if (head_.names.empty()) head_.names = JoinNames(header);
    if (header.empty()) head_.names.resize(rows[start_].cells.size());
    head_.rows_above.assign(rows.begin(), header.begin());
    head_.header_rows.assign(header.begin(), header.end());
    head_.first_rows.assign(header.end(), rows.end());
    head_.first_data_row = header.empty() ? rows[start_].number : header.back().number + 1;
    head_.patterns = FindPatterns(head_.first_rows, head_.names.size());
    ReportRowsAbove();
    return std::move(head_);
  }

 private:
  RowSpan From(size_t row) const { return RowSpan(rows_).subspan(row); }
  std::string Where(size_t row) const { return source_.Where(rows_[row].line); }

  void FindStart() {
    const TableStart found = FindTableStart(rows_, source_.is_sheet);
    start_ = found.row;
    if (found.has_rival && !options_.skip_footer) {
      throw JobError(
          fmt::format("{}: a second table starts with {}", Where(start_), rows_[start_].Quoted()),
          fmt::format(
              "set skip to {} to read that one, or skip_footer to its number of rows to read "
              "the first",
              rows_[start_].number));
    }
    if (found.has_rival)
      start_ = FindTableStart(RowSpan(rows_).first(start_), source_.is_sheet).row;
    // A row of groups looks like a title, but the names below it need it.
    const size_t wanted = options_.header_rows.value_or(0);
    for (size_t taken = 1; start_ > 0 && !IsSetApart(rows_, start_); ++taken, --start_) {
      const FileRow& above = rows_[start_ - 1];
      const bool is_short = taken < wanted && start_ + wanted <= rows_.size() &&
                            RoleOfFirst(From(start_ + wanted - 1)) == RowRole::kData;
      const bool has_groups = wanted == 0 && taken == 1 && above.Extent() > 1 &&
                              !above.At(above.FirstFilled()).ends_with(':') &&
                              !NamesEveryColumn(rows_[start_], above) &&
                              JudgeSecondRow(From(start_ - 1)) == SecondRow::kNames;
      if (!is_short && !has_groups) break;
    }
  }

  bool HasHeader() {
    if (options_.header_rows || options_.header)
      return options_.header != false && options_.header_rows != 0;
    const RowRole role = RoleOfFirst(From(start_));
    if (role == RowRole::kUnclear) {
      throw JobError(fmt::format("{}: the row {} may be the header or data", Where(start_),
                                 rows_[start_].Quoted()),
                     "set header to true if it names the columns, or else to false");
    }
    if (role != RowRole::kData) return true;
    reading_.Inform(
        fmt::format("{}: the first row, {}, is data; if it names the columns, set header to true",
                    Where(start_), rows_[start_].Quoted()));
    return false;
  }

  size_t CountHeaderRows() {
    if (!HasHeader()) return 0;
    if (options_.header_rows) return std::min(*options_.header_rows, rows_.size() - start_);
    if (options_.all_rows || start_ + 1 == rows_.size()) return 1;
    const FileRow& upper = rows_[start_];
    const FileRow& lower = rows_[start_ + 1];
    const SecondRow second = IsUnderline(lower) ? SecondRow::kUnits : JudgeSecondRow(From(start_));
    if (second == SecondRow::kData) return 1;
    if (second == SecondRow::kUnclear) RefuseHeaderRow(1);
    if (second == SecondRow::kNames && JudgeSecondRow(From(start_ + 1)) != SecondRow::kData)
      RefuseHeaderRow(2);
    const bool takes_upper = second == SecondRow::kUnits && NamesEveryColumn(upper, lower);
    if (!takes_upper && !NamesEveryColumn(lower, upper)) {
      reading_.Inform(Where(start_) +
                      ": the header has two rows, which are joined (header_rows: 2)");
      return 2;
    }
    head_.names = JoinNames(From(takes_upper ? start_ : start_ + 1).first(1));
    head_.names.resize(WidthOf(From(start_).first(2)));
    reading_.Inform(fmt::format(
        "{}: left out the header row {}; set header_rows to 2 to join it to the names",
        Where(takes_upper ? start_ + 1 : start_), (takes_upper ? lower : upper).Quoted()));
    return 2;
  }

  [[noreturn]] void RefuseHeaderRow(size_t above) const {
    const FileRow& row = rows_[start_ + above];
    throw JobError(
        fmt::format("{}: the row {} may be part of the header or data", Where(start_ + above),
                    row.Quoted()),
        fmt::format("set header_rows to {} to join it to the names, or to {} if it is data; if it "
                    "alone holds the names, set skip to {}",
                    above + 1, above, row.number));
  }

  void ReportRowsAbove() {
    const uint64_t skipped = rows_[start_].number;
    if (skipped == 0 || options_.skip) return;
    std::vector<std::string> quoted;
    for (const FileRow& row : head_.rows_above) quoted.push_back(row.Quoted());
    reading_.Inform(fmt::format("{}: skipped {} above the table{} (skip: {})", source_.name,
                                Counted(skipped, "line"),
                                quoted.empty() ? "" : ": " + Join(quoted, ", "), skipped));
  }

  const RowSource& source_;
  const ReadOptions& options_;
  FileReading& reading_;
  std::vector<FileRow> rows_;
  size_t start_ = 0;
  TableHead head_;
};

}  // namespace

bool TableHead::Fits(const FileRow& row) const {
  size_t named = names.size();
  while (named > 0 && names[named - 1].empty()) --named;
  return row.cells.size() >= (named > 0 ? named : names.size()) &&
         (row.cells.size() <= names.size() || row.Extent() <= names.size());
}

size_t TableHead::KeyField() const {
  return static_cast<size_t>(std::ranges::find_if(patterns, &ColumnPattern::is_usually_filled) -
                             patterns.begin());
}

std::vector<FileRow> ReadFirstRows(const RowSource& source, const ReadOptions& options) {
  std::vector<FileRow> rows;
  source.read([&](const FileRow& row) {
    if (row.number >= options.skip.value_or(0) && row.Extent() > 0 && !options.IsComment(row))
      rows.push_back(row);
    return rows.size() < kHeadRows;
  });
  return rows;
}

std::optional<TableHead> FindHead(const RowSource& source, const ReadOptions& options,
                                  FileReading& reading) {
  return HeadFinder(source, options, reading).Find();
}

}  // namespace weir::worker
