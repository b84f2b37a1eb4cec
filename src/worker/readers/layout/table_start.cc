#include "worker/readers/layout/table_start.h"

#include <charconv>

#include "base/text.h"
#include "worker/readers/values/numbers.h"
#include "worker/readers/vocabulary.h"

namespace weir::worker {
namespace {

using FileRows = std::span<const FileRow>;

constexpr size_t kMostRowsAboveTable = 50;

// -1 unless the text is a short run of digits.
int SmallNumber(std::string_view text) {
  int value = -1;
  return text.size() <= 4 && std::from_chars(text.begin(), text.end(), value).ptr == text.end()
             ? value
             : -1;
}

bool IsYear(std::string_view text) {
  return SmallNumber(text) >= 1900 && SmallNumber(text) <= 2100;
}

// The text with each run of letters as "a" and each run of digits as "9".
std::string FormOf(std::string_view text) {
  std::string form;
  for (const char c : text) {
    const char kind = IsDigit(c) ? '9' : std::isalpha(static_cast<unsigned char>(c)) != 0 ? 'a' : c;
    if (!form.ends_with(kind)) form += kind;
  }
  return form;
}

// Whether a text is written like those below it in a way that names are not: an address or an id.
bool IsLikeThoseBelow(std::string_view text, FileRows below, size_t field) {
  const auto sign = [](std::string_view cell) -> std::string {
    if (cell.find("://") != std::string_view::npos) return "link";
    if (cell.rfind('@') + 1 > 1 && cell.find(' ') == std::string_view::npos) return "mail";
    return std::ranges::count_if(cell, IsDigit) >= 3 ? FormOf(cell) : "";
  };
  const std::string own = sign(text);
  const auto alike = std::ranges::count_if(
      below, [&](const FileRow& row) { return !own.empty() && sign(row.At(field)) == own; });
  return 2 * alike > std::ssize(below);
}

// Whether a label is followed by 1, 2, 3, as above months or the questions of a survey.
bool CountsColumns(const FileRow& row) {
  const size_t extent = row.Extent();
  size_t first = 0;
  while (first < extent && SmallNumber(row.At(first)) < 0) ++first;
  if (extent - first < 3 || SmallNumber(row.At(first)) > (first == 0 ? 0 : 1)) return false;
  for (size_t field = first + 1; field < extent; ++field) {
    if (SmallNumber(row.At(field)) != SmallNumber(row.At(field - 1)) + 1) return false;
  }
  return true;
}

struct RoleSigns {
  size_t names = 0;    // Text over numbers or dates, or a date over numbers.
  size_t periods = 0;  // A year over other numbers, or over text.
  size_t data = 0;     // Like the values below it.
  size_t years = 0;    // Of those, the years.
  size_t strays = 0;   // A number over text.
  size_t repeats = 0;  // A text that comes again below it.
  bool first_is_name = false;
  bool has_usual_name = false;
};

RoleSigns FindRoleSigns(const FileRow& row, FileRows below) {
  const std::vector<ColumnPattern> patterns = FindPatterns(below, row.cells.size());
  RoleSigns signs;
  for (size_t field = 0; field < patterns.size(); ++field) {
    const std::string_view text = row.At(field);
    const TextKind kind = KindOfText(text);
    const TextKind under = patterns[field].kind;
    const auto count_below = [&](const auto& test) {
      return std::ranges::count_if(below, [&](const FileRow& it) { return test(it.At(field)); });
    };
    if (kind == TextKind::kBlank || kind == TextKind::kNoValue) continue;
    if (IsYear(text) && 2 * static_cast<size_t>(count_below(IsYear)) <= patterns[field].values) {
      ++signs.periods;
    } else if (IsTyped(under) && kind != under) {
      ++signs.names;
      signs.first_is_name |= field == row.FirstFilled();
    } else if (kind == TextKind::kText) {
      signs.has_usual_name |= IsUsualName(text);
      signs.data += IsLikeThoseBelow(text, below, field) ? 1 : 0;
      const auto again = text.size() > 1 ? count_below([&](auto it) { return it == text; }) : 0;
      if (again > 0 && again > std::ranges::count(below, row.Quoted(), &FileRow::Quoted))
        ++signs.repeats;
    } else if (under == TextKind::kText) {
      ++(kind == TextKind::kDate ? signs.periods : signs.strays);
    } else {
      signs.years += IsYear(text) ? 1 : 0;
      ++signs.data;
    }
  }
  return signs;
}

bool HasTypedColumn(FileRows rows, size_t width) {
  return std::ranges::any_of(FindPatterns(rows, width), IsTyped, &ColumnPattern::kind);
}

// A row that could start the table, and what speaks for that.
struct StartCandidate {
  const FileRow& row;
  size_t names;
  bool is_set_apart;
  bool has_typed_rows;
};

bool IsCommentAbove(const FileRow& line, const StartCandidate& start) {
  const std::string_view first = line.At(0);
  return first.starts_with("# ") || first.starts_with("##") ||
         ((first.starts_with('#') || first.starts_with("//")) && line.CountFilled() != start.names);
}

bool IsTitleAbove(const FileRow& line, const StartCandidate& start) {
  const size_t field = line.FirstFilled();
  return line.CountFilled() == 1 &&
         (field == start.row.FirstFilled() || field == 0 || start.names > 2 || start.is_set_apart);
}

// As in "Account,12345".
bool IsDetailAbove(const FileRow& line, const StartCandidate& start) {
  const std::string_view label = line.At(line.FirstFilled());
  const size_t filled = line.CountFilled();
  if (label.ends_with(':')) return start.is_set_apart || start.has_typed_rows;
  if (filled >= start.names)
    return start.is_set_apart && start.has_typed_rows && IsDetailLabel(label);
  if (start.is_set_apart) return filled <= 2 || start.has_typed_rows;
  return start.has_typed_rows && (IsDetailLabel(label) || (filled == 2 && line.Extent() == 2));
}

bool IsPreamble(FileRows above, const StartCandidate& start, bool is_sheet, bool has_rows) {
  bool is_marked = true;  // Padded to the table's width, or a comment.
  bool has_details = false;
  for (const FileRow& line : above) {
    if (IsCommentAbove(line, start)) continue;
    const bool is_title = IsTitleAbove(line, start);
    if (!is_title && !IsDetailAbove(line, start)) return false;
    has_details |= !is_title;
    is_marked &= is_sheet || line.cells.size() == start.row.cells.size();
  }
  if (!has_rows) return start.is_set_apart && !has_details;
  return start.is_set_apart || is_marked || start.has_typed_rows;
}

// Names over rows of numbers or dates, which no label of a detail starts.
bool IsTable(FileRows rows) {
  const auto is_detail = [](const FileRow& row) {
    return IsDetailLabel(row.At(row.FirstFilled()));
  };
  return rows.size() > 1 && rows[0].CountFilled() > 1 && RoleOfFirst(rows) == RowRole::kNames &&
         std::ranges::none_of(rows.subspan(1), is_detail) && !rows[0].At(0).ends_with(':');
}

// Without names to go by, only comments and titles that stand apart are passed over.
bool StartsWithoutNames(FileRows rows, size_t row, const StartCandidate& start) {
  return std::ranges::all_of(rows.first(row), [&](const FileRow& line) {
    const bool is_title =
        line.CountFilled() == 1 && !IsTyped(KindOfText(line.At(line.FirstFilled())));
    return (IsCommentAbove(line, start) && line.CountFilled() != start.names) ||
           (is_title && start.is_set_apart);
  });
}

// In one column a title looks like a name, so it must be a comment or stand apart above a name.
size_t FindStartOfOneColumn(FileRows rows) {
  size_t start = 0;
  while (start + 1 < rows.size() && rows[start].At(0).starts_with("# ") &&
         !IsTyped(KindOfText(rows[start + 1].At(0)))) {
    ++start;
  }
  for (size_t row = start + 1; row < std::min<size_t>(rows.size(), start + 5); ++row) {
    if (IsTyped(KindOfText(rows[row].At(rows[row].FirstFilled())))) break;
    if (IsSetApart(rows, row) && RoleOfFirst(rows.subspan(row)) == RowRole::kNames) return row;
  }
  return start;
}

}  // namespace

RowRole RoleOfFirst(FileRows rows) {
  const RoleSigns signs = FindRoleSigns(rows[0], rows.subspan(1));
  if (signs.names > 0)
    return signs.first_is_name || signs.names > signs.data ? RowRole::kNames : RowRole::kUnclear;
  if (signs.data > 0) {
    const bool counts = CountsColumns(rows[0]) && rows.size() > 1 &&
                        SmallNumber(rows[1].At(rows[1].Extent() - 1)) !=
                            SmallNumber(rows[1].At(rows[1].Extent() - 2)) + 1;
    return counts || (signs.has_usual_name && signs.periods + 2 * signs.years > signs.data)
               ? RowRole::kUnclear
               : RowRole::kData;
  }
  if (signs.periods > 0) return RowRole::kNames;
  if (signs.strays > 0) return signs.has_usual_name ? RowRole::kNames : RowRole::kUnclear;
  return signs.repeats > 0 && !signs.has_usual_name ? RowRole::kData : RowRole::kAny;
}

TableStart FindTableStart(FileRows rows, bool is_sheet) {
  if (std::ranges::all_of(rows, [](const FileRow& row) { return row.CountFilled() == 1; }))
    return {FindStartOfOneColumn(rows)};
  TableStart found;
  for (size_t row = 1; row < std::min(rows.size(), kMostRowsAboveTable); ++row) {
    // First with all the evidence granted, since the rows below take longer to weigh.
    StartCandidate start{rows[row], rows[row].CountFilled(), IsSetApart(rows, row), true};
    if (start.names < 2 || !IsPreamble(rows.first(row), start, is_sheet, true)) continue;
    const RowRole role = RoleOfFirst(rows.subspan(row));
    if (role == RowRole::kData || role == RowRole::kUnclear) {
      const bool is_first = found.row == 0 || rows[found.row].CountFilled() < start.names;
      if (is_first && StartsWithoutNames(rows, row, start)) found = {row};
      continue;
    }
    const bool has_rows = row + 1 < rows.size();
    start.has_typed_rows = has_rows && role == RowRole::kNames;
    if (!IsPreamble(rows.first(row), start, is_sheet, has_rows)) continue;
    const FileRows above = rows.subspan(found.row, row - found.row);
    const bool has_rival =
        IsTable(above) && HasTypedColumn(above.subspan(1), above[0].cells.size());
    const std::string_view first = start.row.At(start.row.FirstFilled());
    const bool has_data =
        start.has_typed_rows && !IsRemark(rows[row + 1].At(rows[row + 1].FirstFilled()));
    if (IsRemark(first) && WordsOf(first).size() > 1 && (has_rival || !has_data)) continue;
    if (!has_rival || start.has_typed_rows) found = {row, has_rival};
  }
  return found;
}

}  // namespace weir::worker
