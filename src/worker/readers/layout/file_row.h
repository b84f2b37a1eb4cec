#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace weir::worker {

struct FileCell {
  // What the file says that the cell is, whatever it looks like.
  enum class Mark : uint8_t {
    kNone,
    kQuoted,
    kText,          // A JSON string, or a number whose format makes it a code.
    kNumber,        // A number of a sheet or of JSON, which has a decimal point in any language.
    kFormula,       // Such a number that a formula gave.
    kUncalculated,  // A formula whose result the workbook may never have computed.
  };

  std::string text;
  Mark mark = Mark::kNone;

  bool IsQuoted() const { return mark == Mark::kQuoted; }
  // Empty text is a value only in quotes.
  bool IsNull() const { return text.empty() && !IsQuoted(); }
};

// Whether the file itself gives a cell as a number.
inline bool IsOwnNumber(FileCell::Mark mark) {
  return mark == FileCell::Mark::kNumber || mark == FileCell::Mark::kFormula;
}

// Whether it is more than spaces.
inline bool HasText(std::string_view text) {
  return !text.empty() && (text[0] > ' ' || !Trim(text).empty());
}

// One row of a CSV file or of a sheet.
struct FileRow {
  uint64_t number = 0;  // From 0, with blank rows counted: what the option `skip` counts.
  uint64_t line = 0;    // As messages give it.
  std::vector<FileCell> cells;
  bool has_broken_quote = false;

  // Without the spaces around it, and empty past the row's end.
  std::string_view At(size_t field) const;
  size_t CountFilled() const;
  // The number of cells for a blank row.
  size_t FirstFilled() const;
  // One past its last filled cell.
  size_t Extent() const;
  // Its start, in quotes, for a message.
  std::string Quoted() const;
};

// Whether a blank row comes before this one, among rows none of which is blank.
bool IsSetApart(std::span<const FileRow> rows, size_t row);

// Returns false to stop. The row does not outlast the call.
using RowVisitor = std::function<bool(const FileRow&)>;

// The rows of one file, which can be read any number of times.
struct RowSource {
  std::string name;
  bool is_sheet = false;  // Its rows have no width of their own.
  std::function<void(const RowVisitor&)> read;

  // "orders.csv:12" or "orders.xlsx, row 12".
  std::string Where(uint64_t line) const;
};

enum class TextKind : uint8_t { kBlank, kNoValue, kText, kNumber, kDate, kBoolean };

TextKind KindOfText(std::string_view text);

inline bool IsTyped(TextKind kind) {
  return kind >= TextKind::kNumber;
}

// What a column of some rows is like.
struct ColumnPattern {
  TextKind kind = TextKind::kBlank;  // Of at least half of its values.
  size_t values = 0;
  size_t texts = 0;
  bool is_usually_filled = false;
};

// For each field. Rows that are by their words no data are not counted.
std::vector<ColumnPattern> FindPatterns(std::span<const FileRow> rows, size_t width);

}  // namespace weir::worker
