// A short file, and one with rows to leave out, is read in order by Weir's own splitter and copied.
// Any other is read where it is by DuckDB's threads, and surveyed in order only if it shows a need.

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "worker/readers/csv_scan.h"
#include "worker/readers/file_set.h"
#include "worker/readers/table_copy.h"
#include "worker/readers/typed_query.h"

namespace weir::worker {
namespace {

std::string DelimiterName(const std::string& delimiter) {
  if (delimiter == kNoDelimiter) return "one column";
  return delimiter == "\t" ? "delimiter tab" : "delimiter '" + delimiter + "'";
}

// One file with a table in it.
class CsvFileReader {
 public:
  CsvFileReader(CsvDialect dialect, TableHead head, const ReadOptions& options,
                FileReading& reading)
      : dialect_(std::move(dialect)),
        head_(std::move(head)),
        options_(options),
        reading_(reading) {}

  // With `consume`, it may guess the query and have that run while it profiles.
  FileTable Read(const QueryConsumer& consume) {
    std::optional<FileTable> table = ReadInPlace(consume);
    if (!table) {
      guess_.clear();
      table = CopyTable(dialect_.Rows(), head_, Survey(), options_, reading_);
    }
    table->delimiter = dialect_.delimiter;
    return std::move(*table);
  }

  // The query that has been consumed, if any.
  const std::string& guess() const { return guess_; }

 private:
  const LeftOut& Survey() {
    if (!left_out_) left_out_ = SurveyBody(dialect_.Rows(), head_, options_, reading_);
    return *left_out_;
  }

  std::optional<FileTable> ReadInPlace(const QueryConsumer& consume) {
    if (head_.is_whole || !dialect_.IsPlainFrom(head_.first_data_row)) return std::nullopt;
    std::optional<CsvScan> scan(std::in_place, dialect_, head_, options_);
    const bool needs_order = options_.skip_footer > 0 || !options_.comment.value_or("").empty();
    if ((needs_order || scan->HasOddEnd()) && !Survey().empty()) return std::nullopt;
    if (!consume || !TryGuess(*scan, consume)) {
      if (consume) scan.emplace(dialect_, head_, options_);  // The guess has seen some rows.
      try {
        scan->Run(reading_.connection());
      } catch (const JobError& error) {
        if (error.failure().out_of_memory) throw;
        return std::nullopt;  // A copy either mends the file or names the line.
      }
    }
    if (scan->HasOddRows() && !Survey().empty()) return std::nullopt;
    return scan->TakeTable();
  }

  // False when the first and last rows do not decide the types, or a value does not fit them.
  bool TryGuess(CsvScan& scan, const QueryConsumer& consume) try {
    FileTable sample = scan.Sample();
    sample.delimiter = dialect_.delimiter;
    const std::span<const FileTable> one(&sample, 1);
    consume(WriteTypedQuery(one, options_, reading_, scan.Watch(sample)).Sql(one));
    if (scan.HasConvertedAll()) guess_ = WriteTypedQuery(one, options_, reading_).Sql(one);
    return true;
  } catch (const JobError&) {
    return false;
  }

  CsvDialect dialect_;
  TableHead head_;
  const ReadOptions& options_;
  FileReading& reading_;
  std::optional<LeftOut> left_out_;
  std::string guess_;
};

// `guess` gets the query that has been consumed, if any.
std::optional<FileTable> ReadCsvFile(const std::string& name, const ReadOptions& options,
                                     FileReading& reading, const QueryConsumer& consume,
                                     std::string& guess) {
  CsvDialect dialect = FindCsvDialect(name, options, reading);
  std::optional<TableHead> head = FindHead(dialect.Rows(), options, reading);
  if (!head) {
    reading.Warn(name + " is empty");
    return std::nullopt;
  }
  CsvFileReader file(std::move(dialect), std::move(*head), options, reading);
  FileTable table = file.Read(consume);
  guess = file.guess();
  return table;
}

std::string QueryOfCsvFiles(FileSet files, FileReading& reading) {
  const std::vector<FileTable>& tables = files.tables;
  if (tables.empty())
    throw JobError(files.options->files[0] + " is empty: it has not even a header");
  std::set<std::string> delimiters;
  for (const FileTable& table : tables) delimiters.insert(DelimiterName(table.delimiter));
  reading.Inform(fmt::format("{}: {}, {}",
                             tables.size() == 1 ? tables[0].name : Counted(tables.size(), "file"),
                             Join({delimiters.begin(), delimiters.end()}, " or "),
                             tables[0].has_header ? "with a header" : "no header"));
  return QueryOfFiles(std::move(files), reading);
}

}  // namespace

std::string ReadCsv(const ReadOptions& options, FileReading& reading) {
  const auto read = [](const std::string& name, const ReadOptions& own, FileReading& in) {
    std::string guess;
    return AsTables(ReadCsvFile(name, own, in, {}, guess));
  };
  return QueryOfCsvFiles(ReadEachFile(options, reading, read), reading);
}

void ConsumeCsv(const ReadOptions& options, FileReading& reading, const QueryConsumer& consume) {
  // A date format takes a pass of its own to match.
  if (options.files.size() > 1 || !options.date_format.empty())
    return consume(ReadCsv(options, reading));
  std::string guess;
  const auto read = [&](const std::string& name, const ReadOptions& own, FileReading& in) {
    return AsTables(ReadCsvFile(name, own, in, consume, guess));
  };
  const std::string query = QueryOfCsvFiles(ReadEachFile(options, reading, read), reading);
  if (query != guess) consume(query);
}

}  // namespace weir::worker
