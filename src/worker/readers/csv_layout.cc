#include "worker/readers/csv_layout.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <utf8cpp/utf8.h>

#include <tuple>
#include <utility>

#include "base/files.h"
#include "base/text.h"
#include "worker/readers/header.h"

namespace weir {
namespace {

// The first rows, as one delimiter splits them.
struct Candidate {
  std::string delimiter;
  std::vector<CsvRecord> records;
  Grid rows;
  size_t start = 0;
  size_t fitting = 0;  // Of the rows below the header, those that are as wide,
  size_t others = 0;   // and the rest.

  size_t width() const { return start < rows.size() ? rows[start].size() : 0; }
};

size_t FilledExtent(const std::vector<std::string>& fields) {
  size_t extent = fields.size();
  while (extent > 0 && Trim(fields[extent - 1]).empty()) --extent;
  return extent;
}

bool Fits(const std::vector<std::string>& row, const std::vector<std::string>& header) {
  return row.size() >= FilledExtent(header) && FilledExtent(row) <= header.size() &&
         (FilledExtent(header) > 0 || row.size() >= header.size());
}

void CheckText(const CsvLayout& layout, const CsvRecord& record) {
  for (const std::string& field : record.fields) {
    if (!utf8::is_valid(field)) throw NotUtf8(fmt::format("{}:{}", layout.name, record.line));
  }
}

Candidate Try(const CsvLayout& layout, const std::string& delimiter, size_t at_least,
              const ReadOptions& options) {
  Candidate candidate{.delimiter = delimiter};
  const size_t skip = options.skip.value_or(at_least);
  CsvRecords records(layout.path, delimiter, options.quote);
  for (CsvRecord record; candidate.rows.size() < skip + kHeadRows && records.Next(record);) {
    CheckText(layout, record);
    candidate.rows.push_back(candidate.rows.size() < skip ? std::vector<std::string>()
                                                          : record.fields);
    candidate.records.push_back(record);
  }
  const Grid& rows = candidate.rows;
  if (options.skip || options.header == false) {
    while (candidate.start < rows.size() && CountFilled(rows[candidate.start]) == 0)
      ++candidate.start;
  } else {
    candidate.start = FindTableStart(rows, false);
  }
  for (size_t i = candidate.start + 1; i < rows.size(); ++i) {
    if (CountFilled(rows[i]) == 0) continue;
    const bool fits =
        Fits(rows[i], rows[candidate.start]) && !candidate.records[i].has_broken_quote;
    ++(fits ? candidate.fitting : candidate.others);
  }
  return candidate;
}

// A delimiter must be in the header. Where several fit, the comma is the likeliest to be text.
Candidate Choose(const CsvLayout& layout, const ReadOptions& options) {
  Candidate best = Try(layout, kNoDelimiter, 0, options);
  const std::string first = best.records.empty() ? "" : best.records[0].fields[0];
  const bool declared = first.size() >= 5 && first.starts_with("sep=") &&
                        FilledExtent({first}) == 1 &&
                        first.find_first_not_of(first[4], 4) == std::string::npos;
  if (!options.delimiter.empty()) return Try(layout, options.delimiter, declared ? 1 : 0, options);
  if (declared) return Try(layout, first.substr(4, 1), 1, options);

  const auto rank = [](const Candidate& c) {
    const bool splits = c.width() > 1 && !c.records[c.start].has_broken_quote;
    return std::tuple(splits, splits && c.fitting >= c.others,
                      splits ? -static_cast<int>(c.others) : 0,
                      splits ? -static_cast<int>(c.start) : 0);
  };
  for (const char* delimiter : {"\t", ";", "|", ","}) {
    Candidate candidate = Try(layout, delimiter, 0, options);
    // Rows that mostly do not fit say that this is not where the table starts.
    if (candidate.start > best.start && candidate.others > candidate.fitting) continue;
    if (rank(candidate) > rank(best)) best = std::move(candidate);
  }
  return best;
}

void WarnOfUnusedDelimiter(const CsvLayout& layout, const Candidate& chosen, FileReading& reading) {
  for (const char delimiter : {',', ';', '\t', '|'}) {
    size_t holding = 0;
    for (size_t i = chosen.start + 1; i < chosen.rows.size(); ++i) {
      const CsvRecord& record = chosen.records[i];
      holding += !record.quoted[0] && record.fields[0].find(delimiter) != std::string::npos ? 1 : 0;
    }
    if (holding < 2 || holding < chosen.fitting) continue;
    return reading.Warn(fmt::format(
        "{}: read as one column, since the header has no '{}' although every row does; if that is "
        "wrong, set delimiter and skip",
        layout.name, delimiter));
  }
}

[[noreturn]] void RefuseRow(const CsvLayout& layout, const CsvRecord& record) {
  const std::string where = fmt::format("{}:{}", layout.name, record.line);
  if (record.has_broken_quote) {
    throw JobError(where + ": a quoted field is not closed where it ends",
                   "double a quote inside a field; if quotes are plain text here, set quote to ''");
  }
  throw JobError(
      fmt::format("{}: this row has {}, but the table has {}", where,
                  Counted(record.fields.size(), "field"), Counted(layout.header.size(), "column")),
      record.fields.size() < layout.header.size()
          ? "if the missing fields are empty, set null_padding to true"
          : "quote a field that holds the delimiter; if the header is further down, set skip");
}

}  // namespace

CsvLayout FindCsvLayout(const std::string& name, const ReadOptions& options, FileReading& reading) {
  CsvLayout layout{
      .name = name,
      .path = options.encoding.empty() ? name : CopyAsUtf8(name, options.encoding, reading)};
  const Candidate chosen = Choose(layout, options);
  if (chosen.width() == 0) return layout;
  const CsvRecord& header = chosen.records[chosen.start];
  if (header.fields[0].find('\0') != std::string::npos) throw NotUtf8(name + ":1");
  layout.delimiter = chosen.delimiter;
  layout.header =
      options.header == false ? std::vector<std::string>(chosen.width()) : header.fields;
  if (header.has_broken_quote) RefuseRow(layout, header);
  layout.records_before_data = chosen.start + (options.header == false ? 0 : 1);
  layout.space_after_delimiter = header.spaced > 0 && header.spaced == chosen.width() - 1;
  layout.quotes_everything = true;
  for (size_t i = 0; i < chosen.records.size(); ++i) {
    const CsvRecord& record = chosen.records[i];
    const bool has_quote =
        Contains(record.quoted, true) || Join(record.fields, "").find('"') != std::string::npos;
    if (i < layout.records_before_data)
      layout.is_plain &= !record.spans_lines && (i == chosen.start || !has_quote);
    if (i < chosen.start || CountFilled(record.fields) == 0) continue;
    layout.quotes_everything &= !Contains(record.quoted, false);
    layout.space_after_delimiter &= record.spaced + 2 >= record.fields.size();
  }
  layout.is_plain &= !layout.space_after_delimiter;
  ReportHeader(name, chosen.rows, chosen.start, options, reading);
  if (chosen.delimiter == kNoDelimiter) WarnOfUnusedDelimiter(layout, chosen, reading);
  return layout;
}

TidyCsv Tidy(const CsvLayout& layout, const ReadOptions& options, FileReading& reading) {
  constexpr size_t kBlock = 1U << 20U;
  TidyCsv tidy{reading.NewTemporaryFile()};
  const File output = File::Open(tidy.path, O_WRONLY | O_CREAT);
  CsvRecords records(layout.path, layout.delimiter, options.quote);
  CsvRecord record;
  for (size_t i = 0; i < layout.records_before_data; ++i) records.Next(record);
  std::string text;
  while (records.Next(record)) {
    CheckText(layout, record);
    const bool is_short = record.fields.size() < layout.header.size();
    const bool fits = Fits(record.fields, layout.header) || CountFilled(record.fields) == 0 ||
                      (is_short && options.null_padding);
    if (!fits || record.has_broken_quote) RefuseRow(layout, record);
    const size_t start = text.size();
    for (size_t i = 0; i < layout.header.size(); ++i) {
      if (i > 0) text += ',';
      if (i >= record.fields.size()) continue;
      std::string_view field = record.fields[i];
      if (layout.space_after_delimiter && i > 0 && !record.quoted[i] && field.starts_with(' ')) {
        field.remove_prefix(1);
      }
      if (!field.empty() || record.quoted[i]) text += '"' + ReplaceAll(field, "\"", "\"\"") + '"';
    }
    text += '\n';
    tidy.longest_line = std::max(tidy.longest_line, text.size() - start);
    if (text.size() > kBlock) output.Write(std::exchange(text, {}));
  }
  output.Write(text);
  return tidy;
}

}  // namespace weir
