#include "worker/readers/workbooks/xlsx_sheet.h"

#include <fmt/core.h>

#include <cereal/archives/binary.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <fstream>
#include <memory>

#include "base/text.h"

namespace weir::worker {
namespace {

using Merges = std::vector<CellRange>;

CellRange RangeOption(const std::string& text) {
  if (const std::optional<CellRange> range = text.empty() ? CellRange() : ReadCellRange(text))
    return *range;
  throw JobError(fmt::format("'{}' is not a range", text), "write it as in B2:F100, B2:F or B:F");
}

// Gives the rows below the first of a merged cell its value.
class MergeFiller {
 public:
  // `merges` are in the order of their first rows.
  explicit MergeFiller(const Merges& merges) : next_(merges.begin()), end_(merges.end()) {}

  void Fill(FileRow& row) {
    for (; next_ != end_ && next_->first.row <= row.line; ++next_) {
      const size_t field = next_->first.column - 1;
      if (next_->first.row == row.line && field < row.cells.size())
        open_.push_back({field, next_->last.row, row.cells[field]});
    }
    std::erase_if(open_, [&](const Open& merge) { return merge.last_row < row.line; });
    for (const Open& merge : open_) {
      row.cells.resize(std::max(row.cells.size(), merge.field + 1));
      if (row.cells[merge.field].text.empty()) row.cells[merge.field] = merge.cell;
    }
  }

 private:
  struct Open {
    size_t field;
    uint64_t last_row;
    FileCell cell;
  };

  Merges::const_iterator next_;
  Merges::const_iterator end_;
  std::vector<Open> open_;
};

// Cuts a row to the range. False when it is outside it.
bool CutToRange(FileRow& row, const CellRange& range) {
  if (row.line < range.first.row || row.line > range.last.row) return false;
  row.number = row.line - range.first.row;
  row.cells.resize(std::min<size_t>(row.cells.size(), range.last.column));
  row.cells.erase(
      row.cells.begin(),
      row.cells.begin() + std::min<ptrdiff_t>(range.first.column - 1, std::ssize(row.cells)));
  return true;
}

// A row is kept as its number, the size and mark of each cell, and their texts end to end.
constexpr unsigned kMarkBits = 8;

struct SpooledSheet {
  std::string path;
  uint64_t rows = 0;
  Merges merges;
  CellRange range;

  void Read(const RowVisitor& visit, bool fills_merged) const {
    std::ifstream file(path, std::ios::binary);
    cereal::BinaryInputArchive archive(file);
    MergeFiller filler(merges);
    FileRow row;
    std::vector<uint64_t> shapes;
    std::string texts;
    for (uint64_t i = 0; i < rows; ++i) {
      archive(row.line, shapes, texts);
      row.cells.resize(shapes.size());
      std::string_view rest = texts;
      for (size_t field = 0; field < shapes.size(); ++field) {
        row.cells[field].text = rest.substr(0, shapes[field] >> kMarkBits);
        row.cells[field].mark = static_cast<FileCell::Mark>(shapes[field] % (1U << kMarkBits));
        rest.remove_prefix(row.cells[field].text.size());
      }
      if (fills_merged) filler.Fill(row);
      if (CutToRange(row, range) && !visit(row)) return;
    }
  }
};

// Where the user says that text has a decimal comma, the sheet's own numbers get one too.
void WriteWithComma(FileCell& cell) {
  if (!IsOwnNumber(cell.mark)) return;
  std::ranges::replace(cell.text, '.', ',');
  cell.mark = FileCell::Mark::kNone;
}

}  // namespace

SheetRows ReadSheetRows(Workbook& workbook, const Workbook::Sheet& sheet,
                        const ReadOptions& options, FileReading& reading) {
  const auto spooled = std::make_shared<SpooledSheet>(
      SpooledSheet{.path = reading.NewTemporaryFile(), .range = RangeOption(options.range)});
  const size_t first_column = spooled->range.first.column - 1;
  SheetRows rows;
  std::ofstream file(spooled->path, std::ios::binary);
  cereal::BinaryOutputArchive archive(file);
  uint64_t written = 0;
  std::vector<uint64_t> shapes;
  std::string texts;
  spooled->merges = workbook.ReadSheet(sheet, [&](uint32_t line, std::vector<FileCell>& cells) {
    const size_t end = std::min<size_t>(cells.size(), spooled->range.last.column);
    rows.width = std::max(rows.width, end - std::min(end, first_column));
    rows.has_results.resize(rows.width);
    shapes.clear();
    texts.clear();
    for (size_t column = 0; column < cells.size(); ++column) {
      FileCell& cell = cells[column];
      if (cell.mark == FileCell::Mark::kFormula && column >= first_column && column < end)
        rows.has_results[column - first_column] = true;
      if (options.decimal_separator == ",") WriteWithComma(cell);
      shapes.push_back((cell.text.size() << kMarkBits) + static_cast<uint64_t>(cell.mark));
      texts += cell.text;
    }
    archive(uint64_t{line}, shapes, texts);
    written += texts.size() + sizeof(uint64_t) * shapes.size();
    if (written > kLargestUnpacked)
      throw JobError(workbook.path() + " unpacks past the limit of 2 GB");
    ++spooled->rows;
    return true;
  });
  if (!file.flush()) throw JobError("cannot write the temporary file " + spooled->path);
  std::ranges::sort(spooled->merges, {}, [](const CellRange& merge) { return merge.first.row; });
  const auto source = [&](bool fills_merged) -> RowSource {
    return {workbook.path(), true,
            [=](const RowVisitor& visit) { spooled->Read(visit, fills_merged); }};
  };
  rows.source = source(true);
  rows.unfilled = source(false);
  return rows;
}

}  // namespace weir::worker
