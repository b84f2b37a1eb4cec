#include <fcntl.h>
#include <fmt/core.h>

#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "worker/readers/header.h"
#include "worker/readers/table_profile.h"
#include "worker/readers/text_source.h"
#include "worker/readers/workbook.h"

namespace weir {
namespace {

struct CellRange {
  CellPosition first{1, 1};
  CellPosition last{kSheetColumns, kSheetRows};
};

CellRange ReadRange(const std::string& text) {
  CellRange range;
  if (text.empty()) return range;
  const std::vector<std::string> ends = Split(text, ':');
  const std::optional<CellPosition> first = ReadCellPosition(Trim(ends.front()));
  const std::optional<CellPosition> last = ReadCellPosition(ends.size() == 2 ? Trim(ends[1]) : "");
  if (first && last && ends.size() <= 2) {
    range.first = {std::max(first->column, 1U), std::max(first->row, 1U)};
    if (last->column != 0) range.last.column = last->column;
    if (last->row != 0) range.last.row = last->row;
    if (range.first.column <= range.last.column && range.first.row <= range.last.row) return range;
  }
  throw JobError(fmt::format("'{}' is not a range", text), "write it as in B2:F100, B2:F or B:F");
}

const Workbook::Sheet& ChooseSheet(const Workbook& workbook, const std::string& file,
                                   const std::string& wanted, FileReading& reading) {
  const std::vector<Workbook::Sheet>& sheets = workbook.sheets();
  auto chosen = std::ranges::find_if(sheets, [&](const Workbook::Sheet& sheet) {
    return wanted.empty() ? !sheet.hidden : SameWord(sheet.name, wanted);
  });
  if (chosen == sheets.end() && wanted.empty()) chosen = sheets.begin();
  std::vector<std::string> others;
  for (auto sheet = sheets.begin(); sheet != sheets.end(); ++sheet) {
    if (sheet != chosen) others.push_back(sheet->name);
  }
  if (chosen == sheets.end()) {
    throw JobError(fmt::format("{} has no sheet '{}'", file, wanted), Suggest(wanted, others));
  }
  if (wanted.empty() && !others.empty()) {
    reading.Warn(fmt::format("{}: read the sheet '{}'; set sheet for another: {}", file,
                             chosen->name, Join(others, ", ")));
  }
  return *chosen;
}

// Takes the rows of one sheet into the profile, and into a CSV file for DuckDB to read.
class SheetCopier {
 public:
  SheetCopier(const ReadOptions& options, size_t file, TableProfile& table, FileReading& reading)
      : options_(options),
        range_(ReadRange(options.range)),
        file_(file),
        table_(table),
        reading_(reading),
        source_{.path = reading.NewTemporaryFile()},
        output_(File::Open(source_.path, O_WRONLY | O_CREAT)) {}

  void Add(uint32_t row, std::vector<SheetCell>& cells) {
    if (row < range_.first.row + options_.skip.value_or(0) || row > range_.last.row) return;
    cells.resize(std::min<size_t>(cells.size(), range_.last.column));
    cells.erase(cells.begin(),
                cells.begin() + std::min<ptrdiff_t>(range_.first.column - 1, std::ssize(cells)));
    if (started_) return Copy(row, cells);
    head_.emplace_back(row, std::move(cells));
    if (head_.size() == kHeadRows) Start();
  }

  // Without columns when the sheet is empty.
  TextSource Finish() && {
    if (!started_) Start();
    output_.Write(text_);
    source_.options = fmt::format(
        R"(delim = ',', quote = '"', escape = '"', new_line = '\n', null_padding = true, parallel = false, max_line_size = {})",
        longest_line_ + 2'000'000);
    return std::move(source_);
  }

 private:
  void Start() {
    started_ = true;
    Grid rows;
    std::vector<uint32_t> numbers;
    for (const auto& [number, cells] : head_) {
      // The rows that the file leaves out are blank, and a long gap says no more than a short one.
      const uint32_t previous = numbers.empty() ? range_.first.row - 1 : numbers.back();
      for (uint32_t blank = std::max(previous + 1, number - std::min(number, 20U)); blank < number;
           ++blank) {
        rows.emplace_back();
        numbers.push_back(blank);
      }
      numbers.push_back(number);
      for (rows.emplace_back(); const SheetCell& cell : cells) rows.back().push_back(cell.text);
    }
    const bool pinned = options_.skip || options_.header == false || !options_.range.empty();
    const auto first = static_cast<size_t>(std::ranges::find_if(rows, CountFilled) - rows.begin());
    const size_t start = pinned ? first : FindTableStart(rows, true);
    if (start == rows.size()) return;
    ReportHeader(options_.files[file_], rows, start, options_, reading_);
    names_ = options_.header == false ? std::vector<std::string>() : rows[start];
    source_.columns = table_.AddHeader(names_);
    for (const auto& [number, cells] : std::exchange(head_, {})) {
      if (number > numbers[start] || (number == numbers[start] && options_.header == false))
        Copy(number, cells);
    }
  }

  void Copy(uint32_t row, const std::vector<SheetCell>& cells) {
    constexpr size_t kBlock = 1U << 20U;
    if (cells.size() > names_.size()) {
      names_.resize(cells.size());
      source_.columns = table_.AddHeader(names_);
    }
    const size_t start = text_.size();
    views_.assign(names_.size(), {});
    for (size_t i = 0; i < cells.size(); ++i) {
      views_[i] = {cells[i].text, cells[i].is_text && !IsPinned(i) ? FileCell::Mark::kTextCell
                                                                   : FileCell::Mark::kNone};
      if (i > 0) text_ += ',';
      if (!cells[i].text.empty()) text_ += '"' + ReplaceAll(cells[i].text, "\"", "\"\"") + '"';
    }
    text_ += '\n';
    table_.AddRow(views_, source_.columns, {file_, row});
    longest_line_ = std::max(longest_line_, text_.size() - start);
    written_ += text_.size() - start;
    if (written_ > kLargestUnpacked)
      throw JobError(options_.files[file_] + " unpacks past the limit of 2 GB");
    if (text_.size() > kBlock) output_.Write(std::exchange(text_, {}));
  }

  bool IsPinned(size_t column) const {
    return std::ranges::any_of(options_.schema, [&](const Column& pinned) {
      return SameWord(pinned.name, Trim(names_[column]));
    });
  }

  const ReadOptions& options_;
  CellRange range_;
  size_t file_;
  TableProfile& table_;
  FileReading& reading_;
  TextSource source_;
  File output_;
  std::vector<std::pair<uint32_t, std::vector<SheetCell>>> head_;
  bool started_ = false;
  std::vector<std::string> names_;
  std::vector<FileCell> views_;
  std::string text_;
  size_t longest_line_ = 0;
  uint64_t written_ = 0;
};

}  // namespace

std::string ReadXlsx(const ReadOptions& options, FileReading& reading) {
  const auto locate = [&](const Tally& tally) {
    return fmt::format("{}, row {}", options.files[tally.place.file], tally.place.row);
  };
  TableProfile table(options, locate, reading);
  std::vector<TextSource> sources;
  std::string empty;
  for (size_t file = 0; file < options.files.size(); ++file) {
    const std::string& name = options.files[file];
    Workbook workbook(name);
    const Workbook::Sheet& sheet = ChooseSheet(workbook, name, options.sheet, reading);
    SheetCopier copier(options, file, table, reading);
    const uint64_t without_result = workbook.ReadSheet(
        sheet, [&](uint32_t row, std::vector<SheetCell>& cells) { copier.Add(row, cells); });
    if (without_result > 0) {
      reading.Warn(fmt::format(
          "{}: {} without a saved result read as NULL; open the workbook and save it again", name,
          Counted(without_result, "formula")));
    }
    if (sources.emplace_back(std::move(copier).Finish()).columns.empty()) {
      sources.pop_back();
      empty = fmt::format("{}: the sheet '{}' is empty", name, sheet.name);
      reading.Warn(empty);
    }
  }
  if (sources.empty()) throw JobError(empty, "set sheet or range");
  return table.Query(UniteSources(sources), {.mark = '.'});
}

}  // namespace weir
