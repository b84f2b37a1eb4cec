#include "worker/readers/layout/file_row.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "worker/readers/values/amounts.h"
#include "worker/readers/values/dates.h"
#include "worker/readers/values/plain_values.h"
#include "worker/readers/vocabulary.h"

namespace weir::worker {
namespace {

bool IsFilledCell(const FileCell& cell) {
  return HasText(cell.text);
}

// The rows that tell what the columns hold.
std::vector<const FileRow*> TellingRows(std::span<const FileRow> rows) {
  std::vector<const FileRow*> telling;
  for (size_t i = 0; i < rows.size(); ++i) {
    const std::string_view first = rows[i].At(rows[i].FirstFilled());
    const bool is_remark = IsRemark(first) || first.starts_with("# ");
    if (is_remark && !telling.empty() && IsSetApart(rows, i)) break;
    if (!is_remark && ReadTotalLabel(first).kind < TotalLabel::Kind::kPlain)
      telling.push_back(&rows[i]);
  }
  if (!telling.empty()) return telling;
  for (const FileRow& row : rows) telling.push_back(&row);
  return telling;
}

}  // namespace

std::string_view FileRow::At(size_t field) const {
  if (field >= cells.size()) return {};
  const std::string& text = cells[field].text;
  return text.empty() || (text.front() > ' ' && text.back() > ' ') ? text : Trim(text);
}

size_t FileRow::CountFilled() const {
  return static_cast<size_t>(std::ranges::count_if(cells, IsFilledCell));
}

size_t FileRow::FirstFilled() const {
  return static_cast<size_t>(std::ranges::find_if(cells, IsFilledCell) - cells.begin());
}

size_t FileRow::Extent() const {
  return static_cast<size_t>(cells.rend() -
                             std::find_if(cells.rbegin(), cells.rend(), IsFilledCell));
}

std::string FileRow::Quoted() const {
  constexpr size_t kLongest = 60;
  std::vector<std::string> filled;
  for (size_t i = 0; i < cells.size(); ++i) {
    if (!At(i).empty()) filled.emplace_back(Head(At(i), kLongest));
  }
  return "'" + std::string(Head(Join(filled, " "), kLongest)) + "'";
}

bool IsSetApart(std::span<const FileRow> rows, size_t row) {
  return row > 0 && rows[row].number > rows[row - 1].number + 1;
}

std::string RowSource::Where(uint64_t line) const {
  return fmt::format("{}{}{}", name, is_sheet ? ", row " : ":", line);
}

TextKind KindOfText(std::string_view text) {
  if (text.empty()) return TextKind::kBlank;
  if (PlainValues().Add(PlainValues::Kind::kNumber, text)) return TextKind::kNumber;
  if (PlainValues().Add(PlainValues::Kind::kDate, text)) return TextKind::kDate;
  if (text == "true" || text == "false") return TextKind::kBoolean;
  for (const char mark : {'.', ','}) {
    const std::optional<Amount> amount = ReadAmount(text, mark);
    if (amount && (amount->unit.empty() || amount->unit == "%" || IsCurrency(amount->unit)))
      return TextKind::kNumber;
  }
  if (ReadDate(text) || !ShortYearFormat(text).empty()) return TextKind::kDate;
  if (IsInfinity(text)) return TextKind::kNumber;
  if (IsOneOf(text, "true false")) return TextKind::kBoolean;
  return IsNoValue(text) ? TextKind::kNoValue : TextKind::kText;
}

std::vector<ColumnPattern> FindPatterns(std::span<const FileRow> rows, size_t width) {
  const std::vector<const FileRow*> telling = TellingRows(rows);
  std::vector<ColumnPattern> patterns(width);
  for (size_t field = 0; field < width; ++field) {
    std::array<size_t, 6> counts{};
    const auto count = [&](TextKind kind) -> size_t& {
      return counts.at(static_cast<size_t>(kind));
    };
    for (const FileRow* row : telling) ++count(KindOfText(row->At(field)));
    ColumnPattern& pattern = patterns[field];
    pattern.values = telling.size() - count(TextKind::kBlank) - count(TextKind::kNoValue);
    pattern.texts = count(TextKind::kText);
    pattern.is_usually_filled = 2 * count(TextKind::kBlank) < telling.size();
    if (pattern.values == 0) continue;
    pattern.kind = TextKind::kText;
    for (const TextKind kind : {TextKind::kBoolean, TextKind::kDate, TextKind::kNumber}) {
      if (2 * count(kind) >= pattern.values) pattern.kind = kind;
    }
  }
  return patterns;
}

}  // namespace weir::worker
