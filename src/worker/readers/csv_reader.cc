#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/duck/parallel_scan.h"
#include "worker/readers/csv_layout.h"
#include "worker/readers/header.h"
#include "worker/readers/table_profile.h"
#include "worker/readers/text_source.h"

namespace weir {
namespace {

std::string DelimiterName(const std::string& delimiter) {
  if (delimiter == kNoDelimiter) return "one column";
  return delimiter == "\t" ? "delimiter tab" : "delimiter '" + delimiter + "'";
}

class CsvReader {
 public:
  CsvReader(const ReadOptions& options, FileReading& reading)
      : options_(options), reading_(reading) {}

  std::string Read() {
    for (const std::string& name : options_.files) {
      CsvLayout layout = FindCsvLayout(name, options_, reading_);
      if (layout.header.empty()) {
        reading_.Warn(name + " is empty");
      } else {
        files_.push_back({std::move(layout)});
      }
    }
    if (files_.empty()) throw JobError(options_.files[0] + " is empty: it has not even a header");
    std::optional<TableProfile> table;
    while (!Profile(table.emplace(
        options_, [this](const Tally& tally) { return Locate(tally); }, reading_))) {
    }
    std::set<std::string> delimiters;
    for (const CsvFile& file : files_) delimiters.insert(DelimiterName(file.layout.delimiter));
    reading_.Inform(fmt::format(
        "{}: {}, {}", files_.size() == 1 ? files_[0].layout.name : Counted(files_.size(), "file"),
        Join({delimiters.begin(), delimiters.end()}, " or "),
        options_.header == false ? "no header" : "with a header"));
    return table->Query(UniteSources(sources_),
                        {.has_semicolons = delimiters.contains(DelimiterName(";"))});
  }

 private:
  struct CsvFile {
    CsvLayout layout;
    std::optional<TidyCsv> tidy;
  };

  TextSource SourceOf(const CsvFile& file, std::vector<size_t> columns) const {
    constexpr size_t kUsualLineLimit = 2'000'000;
    const CsvLayout& layout = file.layout;
    const std::string nulls = fmt::format(", allow_quoted_nulls = {}", layout.quotes_everything);
    if (file.tidy) {
      return {file.tidy->path,
              fmt::format(
                  R"(delim = ',', quote = '"', escape = '"', new_line = '\n', max_line_size = {})",
                  std::max(kUsualLineLimit, 2 * file.tidy->longest_line)) +
                  nulls,
              std::move(columns)};
    }
    return {layout.path,
            fmt::format("delim = {0}, quote = {1}, escape = {1}, skip = {2}",
                        QuoteText(layout.delimiter), QuoteText(options_.quote),
                        layout.records_before_data) +
                nulls,
            std::move(columns)};
  }

  // A file that DuckDB refuses is tidied, which either mends it or names the line. False when that
  // happened midway, and the profile has to start again.
  bool Profile(TableProfile& table) {
    sources_.clear();
    bool complete = true;
    for (size_t index = 0; index < files_.size(); ++index) {
      CsvFile& file = files_[index];
      if (!file.layout.is_plain && !file.tidy) file.tidy = Tidy(file.layout, options_, reading_);
      const TextSource& source =
          sources_.emplace_back(SourceOf(file, table.AddHeader(file.layout.header)));
      try {
        ScanInParallel(reading_.connection(), UniteSources({source}),
                       [&](std::span<const StringColumn> fields) {
                         table.AddChunk(fields, source.columns, index);
                       });
      } catch (const JobError& error) {
        if (file.tidy || error.failure().out_of_memory) throw;
        file.tidy = Tidy(file.layout, options_, reading_);
        complete = false;
      }
    }
    return complete;
  }

  // The first line that has the example in its field.
  std::string Locate(const Tally& tally) const {
    const CsvLayout& layout = files_[tally.place.file].layout;
    const size_t field = tally.place.field;
    CsvRecords records(layout.path, layout.delimiter, options_.quote);
    CsvRecord record;
    for (size_t i = 0; i < layout.records_before_data; ++i) records.Next(record);
    while (records.Next(record)) {
      const bool found = field == Place::kWholeRow
                             ? CountFilled(record.fields) == 0
                             : field < record.fields.size() &&
                                   record.fields[field].find(tally.example) != std::string::npos &&
                                   Trim(record.fields[field]) == Trim(tally.example);
      if (found) return fmt::format("{}:{}", layout.name, record.line);
    }
    return layout.name;
  }

  const ReadOptions& options_;
  FileReading& reading_;
  std::vector<CsvFile> files_;
  std::vector<TextSource> sources_;
};

}  // namespace

std::string ReadCsv(const ReadOptions& options, FileReading& reading) {
  return CsvReader(options, reading).Read();
}

}  // namespace weir
