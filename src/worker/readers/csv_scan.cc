#include "worker/readers/csv_scan.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/readers/plain_column.h"
#include "worker/readers/table_copy.h"

namespace weir::worker {
namespace {

// Whether a row's first text could start a comment, a drawn line, a page mark or a header.
bool MayStartOddRow(std::string_view text, const std::vector<std::string>& names) {
  if (std::string_view("#/-=_`\xEF").find(text[0]) != std::string_view::npos) return true;
  if (IsDigit(text.back()) && ((text[0] | 0x20) == 'p' || (text[0] | 0x20) == 's') &&
      IsPageMark(text))
    return true;
  return std::ranges::any_of(names, [&](const std::string& name) {
    return name.size() == text.size() && SameWord(name, text);
  });
}

}  // namespace

CsvScan::CsvScan(const CsvDialect& dialect, const TableHead& head, const ReadOptions& options)
    : dialect_(dialect),
      head_(head),
      options_(options),
      rules_(head, options, false),
      last_rows_(dialect.LastRows()),
      totals_(head, last_rows_),
      table_(NewTable()),
      field_mutexes_(head.names.size()),
      is_converted_(head.names.size()),
      parallel_(std::bind_front(&CsvScan::AddChunk, this),
                std::bind_front(&CsvScan::Convert, this)) {
  table_.locate = LocatorIn(dialect.Rows(), head, {});
}

FileTable CsvScan::NewTable() const {
  FileTable table(dialect_.name, head_.names, options_);
  table.has_header = !head_.header_rows.empty();
  table.scan = DelimitedScan(
      dialect_.path, head_.names.size(),
      fmt::format("delim = {0}, quote = {1}, escape = {1}, skip = {2}, allow_quoted_nulls = {3}",
                  lang::QuoteText(dialect_.delimiter), lang::QuoteText(dialect_.quote),
                  head_.first_data_row, dialect_.quotes_everything));
  return table;
}

bool CsvScan::MayBeRemark(const FileRow& row) const {
  return rules_.IsComment(row) || rules_.IsRepeatedHeader(row) || rules_.IsReorderedHeader(row) ||
         rules_.JudgeAmongData(row, false) != RowRules::Judgement::kData;
}

bool CsvScan::HasOddEnd() const {
  constexpr size_t kLooked = 20;
  size_t looked = 0;
  for (size_t i = last_rows_.size(); i-- > 1 && looked < kLooked;) {
    const FileRow& row = last_rows_[i];
    if (row.Extent() == 0) continue;
    const bool is_set_apart = last_rows_[i - 1].Extent() == 0;
    // Only the last row, and one after a gap, can start a footer that ends the file.
    const bool may_start = ++looked == 1 || is_set_apart;
    if (row.has_broken_quote || (looked == 1 && totals_.MayCloseTable(row, last_rows_[i - 1])) ||
        (may_start && rules_.JudgeBelowData(row, is_set_apart) != RowRules::Judgement::kData)) {
      return true;
    }
  }
  return looked == 0;
}

FileTable CsvScan::Sample() const {
  FileTable table = NewTable();
  // The tail may have begun inside a quoted field.
  const std::span<const FileRow> last = std::span(last_rows_).subspan(last_rows_.size() / 2);
  for (const std::span<const FileRow> rows : {std::span(head_.first_rows), last}) {
    for (const FileRow& row : rows) {
      if (row.cells.size() != table.fields.size()) continue;
      ++table.rows;
      table.scans_empty_rows |= row.Extent() == 0;
      for (size_t field = 0; field < row.cells.size(); ++field) {
        const FileCell& cell = row.cells[field];
        if (!cell.IsNull()) table.fields[field].Add(cell.text, cell.mark, options_);
      }
    }
  }
  return table;
}

// Text in a column of numbers or dates needs no search here, since the profile shows it.
void CsvScan::Screen(std::span<const StringColumn> fields) {
  const size_t key = head_.KeyField();
  const auto row_at = [&](size_t index) {
    FileRow row;
    for (const StringColumn& field : fields) row.cells.push_back({std::string(field[index])});
    return row;
  };
  const auto may_be_total = [&](size_t index) {
    return totals_.MayBeAmongData(row_at(index), row_at(index > 0 ? index - 1 : 0));
  };
  for (size_t field = 0; field < fields.size(); ++field) {
    const bool is_text = !IsTyped(head_.patterns[field].kind);
    for (size_t row = 0; (is_text || field == key) && row < fields[field].size() && !has_odd_row_;
         ++row) {
      const std::string_view text = fields[field][row];
      if (!HasText(text)) {
        // The words of a remark would be in another field.
        const auto has_words = [&](const StringColumn& other) {
          return IsRemark(Trim(other[row]));
        };
        const bool may_lack_label =
            head_.patterns[field].is_usually_filled && !totals_.IsUsualLabel("") &&
            (field == key || (row > 0 && fields[key][row] == fields[key][row - 1]));
        if ((may_lack_label && may_be_total(row)) ||
            (field == key && std::ranges::any_of(fields, has_words) && MayBeRemark(row_at(row)))) {
          has_odd_row_ = true;
        }
      } else if (is_text) {
        const bool is_odd =
            (field == key && MayStartOddRow(text, head_.names) && MayBeRemark(row_at(row))) ||
            (MayLabelTotal(text) && !totals_.IsUsualLabel(Trim(text)) && may_be_total(row));
        if (is_odd) has_odd_row_ = true;
      }
    }
  }
}

QueryWatch CsvScan::Watch(const FileTable& sample) {
  return {parallel_.Condition(), [this, &sample](size_t field, const std::string& type) {
            std::string sql =
                sample.fields[field].profile.is_plain ? parallel_.Converted(field, type) : "";
            is_converted_[field] = !sql.empty();
            return sql;
          }};
}

void CsvScan::AddEach(size_t field, const StringColumn& texts) {
  FileField& profiled = table_.fields[field];
  const std::lock_guard lock(field_mutexes_[field]);
  const PlainValues::Kind kind = profiled.profile.expected();
  PlainValues plain;
  bool are_plain = kind != PlainValues::Kind::kNone && options_.null_values.empty();
  for (size_t row = 0; are_plain && row < texts.size(); ++row)
    are_plain = texts.IsNull(row) || plain.Add(kind, texts[row]);
  if (are_plain && profiled.profile.AddPlain(kind, plain)) return;
  for (size_t row = 0; row < texts.size(); ++row) {
    if (!texts.IsNull(row)) profiled.Add(texts[row], FileCell::Mark::kNone, options_);
  }
}

bool CsvScan::Convert(size_t field, const StringColumn& texts, const ScannedType& type,
                      void* data) {
  const PlainColumn plain = ConvertPlainColumn(texts, type, data);
  const bool is_converted = plain.kind != PlainValues::Kind::kNone;
  if (!is_converted) has_unconverted_ = true;
  std::unique_lock lock(field_mutexes_[field]);
  if (table_.fields[field].profile.AddPlain(plain.kind, plain.values)) return true;
  lock.unlock();
  AddEach(field, texts);
  return is_converted;
}

void CsvScan::AddChunk(std::span<const StringColumn> fields) {
  const size_t rows = fields[0].size();
  if (!options_.all_rows && !has_odd_row_) Screen(fields);
  size_t empty_rows = 0;
  for (size_t row = 0; row < rows; ++row) {
    if (HasText(fields[0][row])) continue;
    const auto has_text = [row](const StringColumn& field) { return HasText(field[row]); };
    empty_rows += std::ranges::any_of(fields, has_text) ? 0 : 1;
  }
  for (size_t field = 0; field < fields.size(); ++field) {
    if (!is_converted_[field]) AddEach(field, fields[field]);
  }
  const std::lock_guard lock(rows_mutex_);
  table_.rows += rows - empty_rows;
  table_.empty_rows += empty_rows;
  table_.scans_empty_rows |= empty_rows > 0;
}

bool CsvScan::HasOddRows() const {
  for (size_t field = 0; field < table_.fields.size(); ++field) {
    const ColumnProfile& profile = table_.fields[field].profile;
    const uint64_t texts =
        std::min({profile.with_point.misfits.count, profile.with_comma.misfits.count,
                  profile.dates.misfits.count - profile.dates.short_years.count,
                  profile.values - profile.booleans});
    if (IsTyped(head_.patterns[field].kind) && texts > 0) return !options_.all_rows;
  }
  return has_odd_row_;
}

}  // namespace weir::worker
