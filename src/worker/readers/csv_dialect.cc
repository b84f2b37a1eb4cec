#include "worker/readers/csv_dialect.h"

#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <tuple>
#include <utility>

#include "base/text.h"
#include "worker/readers/csv_records.h"
#include "worker/readers/layout/head.h"
#include "worker/readers/layout/table_start.h"

namespace weir::worker {
namespace {

void CheckText(const CsvDialect& dialect, const FileRow& row) {
  for (const FileCell& cell : row.cells) {
    if (!IsAscii(cell.text) && !utf8::is_valid(cell.text))
      throw NotUtf8(fmt::format("{}:{}", dialect.name, row.line));
  }
}

// Takes off a record what is only the dialect's way of writing it.
void Undress(const CsvDialect& dialect, FileRow& row) {
  if (!dialect.space_after_delimiter && !dialect.quotes_everything) return;
  for (size_t field = 0; field < row.cells.size(); ++field) {
    FileCell& cell = row.cells[field];
    if (dialect.space_after_delimiter && field > 0 && !cell.IsQuoted() &&
        cell.text.starts_with(' '))
      cell.text.erase(0, 1);
    if (dialect.quotes_everything && cell.text.empty()) cell.mark = FileCell::Mark::kNone;
  }
}

// The first rows, as one delimiter splits them.
struct DelimiterTrial {
  DelimiterTrial(CsvDialect tried, std::string delimiter, const ReadOptions& options)
      : dialect(std::move(tried)) {
    dialect.delimiter = std::move(delimiter);
    rows = ReadFirstRows(dialect.Rows(), options);
    if (rows.empty()) return;
    const bool splits = std::ranges::any_of(rows, [](auto& row) { return row.cells.size() > 1; });
    if (!options.skip && splits) start = FindTableStart(rows, false).row;
    TableHead head;
    for (size_t field = 0; field < width(); ++field) head.names.emplace_back(rows[start].At(field));
    // What follows a blank row may be a footer of any width.
    for (size_t row = start + 1; row < rows.size(); ++row) {
      if (rows[row].At(0).starts_with("# ")) continue;
      if (head.Fits(rows[row]) && !rows[row].has_broken_quote) {
        ++fitting;
      } else if (fitting > 0 && IsSetApart(rows, row)) {
        break;
      } else {
        ++others;
      }
    }
  }

  size_t width() const { return rows.empty() ? 0 : rows[start].cells.size(); }

  auto Rank() const {
    const bool splits = width() > 1 && !rows[start].has_broken_quote;
    return std::tuple(splits, splits && fitting >= others, splits ? -static_cast<int>(others) : 0,
                      splits ? -static_cast<int>(start) : 0);
  }

  CsvDialect dialect;
  std::vector<FileRow> rows;
  size_t start = 0;
  size_t fitting = 0;  // Of the rows below the header, those that are as wide,
  size_t others = 0;   // and the rest.
};

// Empty unless the first line is such as "sep=;".
std::string DeclaredDelimiter(const CsvDialect& dialect) {
  CsvRecord record;
  if (!CsvRecords(dialect.path, kNoDelimiter, dialect.quote).Next(record)) return {};
  const std::string& line = record.cells[0].text;
  if (line.find('\0') != std::string::npos) throw NotUtf8(dialect.name + ":1");
  const bool declares = line.size() >= 5 && line.starts_with("sep=") &&
                        line.find_first_not_of(line[4], 4) == std::string::npos;
  return declares ? line.substr(4, 1) : "";
}

// A delimiter must be in the header. Where several fit, the comma is the likeliest to be text.
DelimiterTrial ChooseSplitting(const CsvDialect& dialect, const ReadOptions& options) {
  DelimiterTrial best(dialect, kNoDelimiter, options);
  for (const char* delimiter : {"\t", ";", "|", ","}) {
    DelimiterTrial candidate(dialect, delimiter, options);
    // Rows that mostly do not fit say that this is not where the table starts.
    if (candidate.start > best.start && candidate.others > candidate.fitting) continue;
    if (candidate.Rank() > best.Rank()) best = std::move(candidate);
  }
  return best;
}

// One line over rows that mostly have a delimiter may be the name of their one column, or a title.
void RefuseUnusedDelimiter(const DelimiterTrial& chosen) {
  const std::span<const FileRow> below = std::span(chosen.rows).subspan(1);
  for (const char delimiter : {',', ';', '\t', '|'}) {
    const auto holds = [&](const FileRow& row) {
      const std::string_view text = row.At(0);
      const size_t at = text.find(delimiter);
      const bool is_prose =
          delimiter == ',' && at != std::string_view::npos && text.substr(at).starts_with(", ");
      return at != std::string_view::npos && !is_prose && !row.cells[0].IsQuoted() &&
             KindOfText(text) == TextKind::kText;
    };
    const ptrdiff_t holding = std::ranges::count_if(below, holds);
    if (holding < 2 || 2 * holding <= std::ssize(below)) continue;
    throw JobError(
        fmt::format("{}:{}: this line has no '{}', although the rows below it do",
                    chosen.dialect.name, chosen.rows[0].line, delimiter),
        fmt::format("set skip to {} if it is a title, or to {} if it names the only column",
                    below[0].number, chosen.rows[0].number));
  }
}

}  // namespace

RowSource CsvDialect::Rows() const {
  return {.name = name, .read = [dialect = *this](const RowVisitor& visit) {
            CsvRecords records(dialect.path, dialect.delimiter, dialect.quote);
            CsvRecord record;
            if (dialect.has_sep_line) records.Next(record);
            while (records.Next(record)) {
              CheckText(dialect, record);
              Undress(dialect, record);
              if (!visit(record)) return;
            }
          }};
}

std::vector<FileRow> CsvDialect::LastRows() const {
  CsvRecords records(path, delimiter, quote);
  records.SkipToTail();
  std::vector<FileRow> rows;
  for (CsvRecord record; records.Next(record);) {
    Undress(*this, record);
    rows.push_back(static_cast<const FileRow&>(record));
  }
  return rows;
}

bool CsvDialect::IsPlainFrom(uint64_t row) const {
  CsvRecords records(path, delimiter, quote);
  for (CsvRecord record; records.Next(record) && record.number < row;) {
    const bool has_quote = std::ranges::any_of(record.cells, [](const FileCell& cell) {
      return cell.IsQuoted() || cell.text.find('"') != std::string::npos;
    });
    if (record.spans_lines || (has_quote && record.number + 1 < row)) return false;
  }
  return !space_after_delimiter;
}

CsvDialect FindCsvDialect(const std::string& name, const ReadOptions& options,
                          FileReading& reading) {
  CsvDialect dialect{
      .name = name,
      .path = options.encoding.empty() ? name : CopyAsUtf8(name, options.encoding, reading),
      .quote = options.quote};
  const std::string declared = DeclaredDelimiter(dialect);
  dialect.has_sep_line = !declared.empty();
  const std::string& given = options.delimiter.empty() ? declared : options.delimiter;
  const DelimiterTrial chosen =
      given.empty() ? ChooseSplitting(dialect, options) : DelimiterTrial(dialect, given, options);
  dialect = chosen.dialect;
  if (chosen.rows.empty()) return dialect;
  const FileRow& header = chosen.rows[chosen.start];
  if (header.has_broken_quote) throw BrokenQuote(dialect.Rows(), header);
  if (dialect.delimiter == kNoDelimiter && !options.skip && options.header != false)
    RefuseUnusedDelimiter(chosen);

  dialect.quotes_everything = true;
  dialect.space_after_delimiter = chosen.width() > 1;
  CsvRecords records(dialect.path, dialect.delimiter, dialect.quote);
  for (CsvRecord record; records.Next(record) && record.number <= chosen.rows.back().number;) {
    if (record.number < header.number || record.cells.size() < chosen.width()) continue;
    if (record.Extent() == 0) continue;
    dialect.quotes_everything &= std::ranges::all_of(record.cells, &FileCell::IsQuoted);
    const size_t unspaced = record.cells.size() - 1 - record.spaced;
    dialect.space_after_delimiter &= unspaced <= (record.number == header.number ? 0 : 1);
  }
  return dialect;
}

}  // namespace weir::worker
