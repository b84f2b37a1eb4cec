#include "worker/readers/header.h"

#include <fmt/core.h>

#include "base/text.h"
#include "worker/readers/dates.h"
#include "worker/readers/numbers.h"

namespace weir {
namespace {

using Cells = std::vector<std::string>;

constexpr size_t kMostRowsAboveTable = 50;

bool HasText(const std::string& cell) {
  return !Trim(cell).empty();
}

bool IsData(const std::string& cell) {
  const std::string_view text = Trim(cell);
  return ReadNumber(text, '.') || ReadNumber(text, ',') || ReadDate(text);
}

// It has at least two names, and is mostly names: 2023 and 2024 may be among them, but not first.
bool CouldBeHeader(const Cells& row) {
  const auto data = static_cast<size_t>(std::ranges::count_if(row, IsData));
  const auto is_year = [](const std::string& cell) {
    return cell.size() == 4 && (cell.starts_with("19") || cell.starts_with("20"));
  };
  const auto years = static_cast<size_t>(std::ranges::count_if(row, is_year));
  return CountFilled(row) >= 2 && !row[0].starts_with("# ") &&
         (data == 0 || (data == years && years >= 2 && !IsData(row[0])));
}

bool HasDataBelow(const Grid& rows, size_t header) {
  return std::any_of(rows.begin() + static_cast<ptrdiff_t>(header) + 1, rows.end(),
                     [](const Cells& row) { return std::ranges::any_of(row, IsData); });
}

// Whether all that is above `header`, from `first` on, is titles and notes.
bool IsPreamble(const Grid& rows, size_t first, size_t header, bool is_sheet) {
  const size_t names = CountFilled(rows[header]);
  const bool set_apart = CountFilled(rows[header - 1]) == 0;
  bool marked = true;  // Padded to the table's width, or a comment.
  for (size_t i = first; i < header; ++i) {
    const Cells& row = rows[i];
    const size_t filled = CountFilled(row);
    if (filled == 0) continue;
    const bool comment = row[0].starts_with('#') && filled != names;
    const auto column = static_cast<size_t>(std::ranges::find_if(row, HasText) - row.begin());
    const bool title =
        filled == 1 && column < rows[header].size() && (column == 0 || names > 2 || set_apart);
    const bool detail = set_apart && filled < names && filled <= 2;  // Exported by: someone
    if (!comment && !title && !detail) return false;
    marked &= comment || is_sheet || row.size() == rows[header].size();
  }
  const bool has_rows = header + 1 < rows.size();
  return set_apart || (marked && has_rows) || HasDataBelow(rows, header);
}

}  // namespace

size_t CountFilled(const Cells& row) {
  return static_cast<size_t>(std::ranges::count_if(row, HasText));
}

size_t FindTableStart(const Grid& rows, bool is_sheet) {
  size_t first = 0;
  while (first < rows.size() && CountFilled(rows[first]) == 0) ++first;
  for (size_t row = first + 1; row < std::min(rows.size(), first + kMostRowsAboveTable); ++row) {
    if (!CouldBeHeader(rows[row]) || !IsPreamble(rows, first, row, is_sheet)) continue;
    // A line of details, such as "Source,Sales", may itself look like a header.
    const auto wider = [&](size_t later) {
      return CouldBeHeader(rows[later]) && IsPreamble(rows, first, later, is_sheet);
    };
    for (size_t later = row + 1; later < std::min(rows.size(), first + kMostRowsAboveTable);
         ++later) {
      if (wider(later)) return later;
    }
    return row;
  }
  return first;
}

void ReportHeader(const std::string& file, const Grid& rows, size_t start,
                  const ReadOptions& options, FileReading& reading) {
  constexpr size_t kLongestQuote = 60;
  if (start > 0 && !options.skip) {
    std::vector<std::string> quoted;
    for (size_t i = 0; i < start; ++i) {
      Cells filled;
      std::ranges::copy_if(rows[i], std::back_inserter(filled), HasText);
      if (!filled.empty())
        quoted.push_back("'" + std::string(Head(Join(filled, " "), kLongestQuote)) + "'");
    }
    const std::string note =
        fmt::format("{}: skipped {} above the table{} (skip: {})", file, Counted(start, "line"),
                    quoted.empty() ? "" : ": " + Join(quoted, ", "), start);
    // Above text alone, what looks like a title could be a header with blank names.
    const bool is_sure = CountFilled(rows[start - 1]) == 0 || HasDataBelow(rows, start);
    is_sure ? reading.Inform(note) : reading.Warn(note + "; if that is the header, set skip to 0");
  }
  const Cells& header = rows[start];
  if (options.header) return;
  if (std::ranges::any_of(header, IsData) && !CouldBeHeader(header)) {
    reading.Warn(
        fmt::format("{}: the header holds '{}', which looks like data; set header to false "
                    "if it is, or to true",
                    file, *std::ranges::find_if(header, IsData)));
  } else if (start + 1 < rows.size() && CountFilled(rows[start + 1]) > CountFilled(header) &&
             CouldBeHeader(rows[start + 1]) && HasDataBelow(rows, start + 1) && !options.skip) {
    reading.Warn(
        fmt::format("{}: the row below the header looks like a second header row; if the "
                    "names are there, set skip to {}",
                    file, start + 1));
  }
}

}  // namespace weir
