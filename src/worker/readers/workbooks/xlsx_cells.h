#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "worker/readers/layout/file_row.h"

// How a workbook writes positions, strings and numbers (ECMA-376, part 1, section 18).

namespace weir::worker {

constexpr uint32_t kSheetRows = 1'048'576;
constexpr uint32_t kSheetColumns = 16'384;

// From 1; 0 for a part that is left out, as in "C" or "7".
struct CellPosition {
  uint32_t column = 0;
  uint32_t row = 0;
};

std::optional<CellPosition> ReadCellPosition(std::string_view text);

struct CellRange {
  CellPosition first{1, 1};
  CellPosition last{kSheetColumns, kSheetRows};
};

// As in B2:F100, B2:F, B:F or B2.
std::optional<CellRange> ReadCellRange(std::string_view text);

// What a cell's number format makes of its number.
struct NumberFormat {
  enum class Kind : uint8_t { kNumber, kDate, kTime, kCode };

  Kind kind = Kind::kNumber;
  std::string mask;  // Of a code, as in 00000-0000: \1 stands for a 0 and \2 for a #.
};

NumberFormat BuiltInFormat(int id);
NumberFormat CustomFormat(std::string_view code);

// A number as text that says what it is: 12.5, 2024-01-31, 13:45:00 or 00501.
FileCell ShowNumber(std::string_view written, const NumberFormat& format, bool since_1904);
// The same for a date, time or duration that a strict workbook has in ISO 8601.
std::string ShowIsoTime(std::string_view written, const NumberFormat& format);

// Replaces escapes such as _x000D_.
std::string UnescapeCellText(std::string_view text);

}  // namespace weir::worker
