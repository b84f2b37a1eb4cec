// A short file, and one with rows to leave out, is read in order by Weir's own splitter and copied.
// Any other is read where it is by DuckDB's threads, and surveyed in order only if it shows a need.

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "worker/readers/csv_scan.h"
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
    table->has_semicolons = dialect_.delimiter == ";";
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
    sample.has_semicolons = dialect_.delimiter == ";";
    Connection& connection = reading_.connection();
    consume(WriteTypedQuery({&sample, 1}, options_, connection, scan.Watch(sample)).sql);
    if (scan.HasConvertedAll()) guess_ = WriteTypedQuery({&sample, 1}, options_, connection).sql;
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

struct CsvQuery {
  std::string sql;
  bool is_consumed = false;
};

CsvQuery ReadCsvFiles(const ReadOptions& options, FileReading& reading,
                      const QueryConsumer& consume) {
  std::vector<FileTable> tables;
  std::set<std::string> delimiters;
  std::string guess;
  for (const std::string& name : options.files) {
    CsvDialect dialect = FindCsvDialect(name, options, reading);
    std::optional<TableHead> head = FindHead(dialect.Rows(), options, reading);
    if (!head) {
      reading.Warn(name + " is empty");
      continue;
    }
    delimiters.insert(DelimiterName(dialect.delimiter));
    CsvFileReader file(std::move(dialect), std::move(*head), options, reading);
    tables.push_back(file.Read(consume));
    guess = file.guess();
  }
  if (tables.empty()) throw JobError(options.files[0] + " is empty: it has not even a header");
  reading.Inform(fmt::format("{}: {}, {}",
                             tables.size() == 1 ? tables[0].name : Counted(tables.size(), "file"),
                             Join({delimiters.begin(), delimiters.end()}, " or "),
                             tables[0].has_header ? "with a header" : "no header"));
  const std::string sql = WriteTypedQuery(tables, options, reading.connection()).Report(reading);
  return {sql, sql == guess};
}

}  // namespace

std::string ReadCsv(const ReadOptions& options, FileReading& reading) {
  return ReadCsvFiles(options, reading, {}).sql;
}

void ConsumeCsv(const ReadOptions& options, FileReading& reading, const QueryConsumer& consume) {
  // A date format takes a pass of its own to match.
  const bool may_guess = options.files.size() == 1 && options.date_format.empty();
  const CsvQuery query = ReadCsvFiles(options, reading, may_guess ? consume : QueryConsumer());
  if (!query.is_consumed) consume(query.sql);
}

}  // namespace weir::worker
