#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "worker/duck/connection.h"
#include "worker/readers/workbooks/biff_records.h"
#include "worker/readers/workbooks/formats.h"

namespace weir::worker {
namespace {

// [MS-XLS], section 2.3.
enum BiffType : uint16_t {
  kBiffFormula = 0x06,
  kBiffEnd = 0x0A,
  kBiffDate1904 = 0x22,
  kBiffPassword = 0x2F,
  kBiffSheet = 0x85,
  kBiffManyRk = 0xBD,
  kBiffRichLabel = 0xD6,
  kBiffStyle = 0xE0,
  kBiffMerges = 0xE5,
  kBiffStrings = 0xFC,
  kBiffSharedLabel = 0xFD,
  kBiffNumber = 0x203,
  kBiffLabel = 0x204,
  kBiffBooleanOrError = 0x205,
  kBiffFormulaText = 0x207,
  kBiffRk = 0x27E,
  kBiffFormat = 0x41E,
  kBiffStart = 0x809,
};

// A number in four bytes: a whole one or the start of a double, either perhaps in hundredths.
double NumberOfRk(uint32_t rk) {
  const double number = (rk & 2U) != 0 ? (static_cast<int32_t>(rk & ~3U) / 4.0)
                                       : std::bit_cast<double>(uint64_t{rk & ~3U} << 32U);
  return (rk & 1U) != 0 ? number / 100 : number;
}

FileCell BooleanOrError(uint8_t value, bool is_error) {
  if (!is_error) return {value != 0 ? "true" : "false"};
  const std::map<uint8_t, const char*> errors = {{0x00, "#NULL!"},  {0x07, "#DIV/0!"},
                                                 {0x0F, "#VALUE!"}, {0x17, "#REF!"},
                                                 {0x1D, "#NAME?"},  {0x24, "#NUM!"}};
  return {errors.contains(value) ? errors.at(value) : "#N/A"};
}

// A sheet has at most 65,536 rows, which need not come in order, so it is gathered in memory.
class XlsWorkbook : public Workbook {
 public:
  XlsWorkbook(const std::string& file, std::string stream)
      : Workbook(file), stream_(std::move(stream)) {
    constexpr uint16_t kExcel97 = 0x600;
    BiffRecords records(path(), stream_, 0);
    if (records.Next() != kBiffStart || records.Read<uint16_t>() != kExcel97)
      throw JobError(path() + " is of Excel 95 or earlier",
                     "open it in a spreadsheet, and save it as .xlsx");
    for (uint16_t type = records.Next(); type != kBiffEnd; type = records.Next())
      ReadGlobal(type, records);
  }

  std::vector<CellRange> ReadSheet(const Sheet& sheet, const CellsVisitor& visit) override {
    BiffRecords records(path(), stream_, starts_[IndexOf(sheet)]);
    if (records.Next() != kBiffStart) records.Fail();
    Grid grid;
    // A chart in the sheet has a start and an end of its own.
    for (size_t depth = 1; depth > 0;) {
      const uint16_t type = records.Next();
      if (type == kBiffStart) ++depth;
      if (type == kBiffEnd) --depth;
      if (depth == 1) ReadOfSheet(type, records, grid);
    }
    for (auto& [row, cells] : grid.rows) {
      if (!visit(row + 1U, cells)) break;
    }
    return std::move(grid.merges);
  }

 private:
  struct Place {
    uint16_t row = 0;
    uint16_t column = 0;
  };

  struct Grid {
    std::map<uint16_t, std::vector<FileCell>> rows;
    std::vector<CellRange> merges;
    Place formula;  // The last one, whose text may follow.
    uint64_t bytes = 0;
  };

  void ReadGlobal(uint16_t type, BiffRecords& records) {
    if (type == kBiffPassword) throw JobError(path() + " has a password", "save it without one");
    if (type == kBiffDate1904) since_1904_ = records.Read<uint16_t>() != 0;
    if (type == kBiffFormat) {
      const auto id = records.Read<uint16_t>();
      custom_[id] = CustomFormat(records.ReadText(records.Read<uint16_t>()));
    } else if (type == kBiffStyle) {
      records.Skip(2);
      const auto id = records.Read<uint16_t>();
      styles_.push_back(custom_.contains(id) ? custom_[id] : BuiltInFormat(id));
    } else if (type == kBiffSheet) {
      const auto start = records.Read<uint32_t>();
      const bool is_hidden = (records.Read<uint8_t>() & 3U) != 0;
      if (records.Read<uint8_t>() != 0) return;  // A chart, or macros.
      starts_.push_back(start);
      AddSheet({records.ReadText(records.Read<uint8_t>()), is_hidden});
    } else if (type == kBiffStrings) {
      records.Skip(8);  // Two counts, which some programs get wrong.
      while (!records.AtEnd()) strings_.push_back(records.ReadText(records.Read<uint16_t>()));
    }
  }

  FileCell NumberCell(double number, uint16_t style) const {
    return ShowNumber(fmt::format("{}", number),
                      style < styles_.size() ? styles_[style] : NumberFormat(), since_1904_);
  }

  void Put(Place place, FileCell cell, Grid& grid) const {
    constexpr uint16_t kMostColumns = 256;
    if (cell.text.empty()) return;
    if (place.column >= kMostColumns)
      throw JobError(path() + " is damaged: a cell is outside the sheet");
    if ((grid.bytes += cell.text.size()) > kLargestUnpacked)
      throw JobError(path() + " unpacks past the limit of 2 GB");
    std::vector<FileCell>& cells = grid.rows[place.row];
    cells.resize(std::max<size_t>(cells.size(), place.column + 1U));
    cells[place.column] = std::move(cell);
  }

  // The result that was saved with it. Text is in a record of its own.
  FileCell FormulaCell(uint64_t saved, uint16_t style) const {
    constexpr uint64_t kNoNumber = 0xFFFF;
    if (saved >> 48U == kNoNumber) {
      const auto kind = static_cast<uint8_t>(saved);
      return kind == 1 || kind == 2 ? BooleanOrError(static_cast<uint8_t>(saved >> 16U), kind == 2)
                                    : FileCell();
    }
    FileCell cell = NumberCell(std::bit_cast<double>(saved), style);
    if (cell.mark == FileCell::Mark::kNumber) cell.mark = FileCell::Mark::kFormula;
    return cell;
  }

  // After the cell's place and style.
  FileCell ReadCell(uint16_t type, uint16_t style, BiffRecords& records) const {
    if (type == kBiffNumber) return NumberCell(records.Read<double>(), style);
    if (type == kBiffRk) return NumberCell(NumberOfRk(records.Read<uint32_t>()), style);
    if (type == kBiffFormula) return FormulaCell(records.Read<uint64_t>(), style);
    if (type == kBiffBooleanOrError) {
      const auto value = records.Read<uint8_t>();
      return BooleanOrError(value, records.Read<uint8_t>() != 0);
    }
    if (type != kBiffSharedLabel) return {records.ReadText(records.Read<uint16_t>())};
    const auto index = records.Read<uint32_t>();
    if (index >= strings_.size()) records.Fail();
    return {strings_[index]};
  }

  void ReadOfSheet(uint16_t type, BiffRecords& records, Grid& grid) const {
    constexpr size_t kStyledRk = 6;
    switch (type) {
      case kBiffFormulaText:
        return Put(grid.formula, {records.ReadText(records.Read<uint16_t>())}, grid);
      case kBiffMerges:
        for (auto left = records.Read<uint16_t>(); left > 0; --left) {
          const auto [top, bottom, first, last] = records.Read<std::array<uint16_t, 4>>();
          if (bottom > top)
            grid.merges.push_back({{first + 1U, top + 1U}, {last + 1U, bottom + 1U}});
        }
        return;
      case kBiffManyRk:
        for (Place place{records.Read<uint16_t>(), records.Read<uint16_t>()};
             records.left() >= kStyledRk; ++place.column)
          Put(place, ReadCell(kBiffRk, records.Read<uint16_t>(), records), grid);
        return;
      case kBiffFormula:
      case kBiffRichLabel:
      case kBiffSharedLabel:
      case kBiffNumber:
      case kBiffLabel:
      case kBiffBooleanOrError:
      case kBiffRk: {
        const Place place{records.Read<uint16_t>(), records.Read<uint16_t>()};
        if (type == kBiffFormula) grid.formula = place;
        return Put(place, ReadCell(type, records.Read<uint16_t>(), records), grid);
      }
      default:
        return;
    }
  }

  std::string stream_;
  std::vector<size_t> starts_;  // Of each sheet's records.
  std::vector<std::string> strings_;
  std::map<uint16_t, NumberFormat> custom_;
  std::vector<NumberFormat> styles_;
  bool since_1904_ = false;
};

}  // namespace

std::unique_ptr<Workbook> OpenXls(const std::string& path) {
  std::optional<std::string> stream = BiffRecords::ReadStream(path);
  return stream ? std::make_unique<XlsWorkbook>(path, std::move(*stream)) : nullptr;
}

}  // namespace weir::worker
