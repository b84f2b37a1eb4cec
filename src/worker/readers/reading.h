#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "worker/duck/connection.h"
#include "worker/parts/named_inputs.h"
#include "worker/parts/part_cache.h"
#include "worker/readers/layout/file_row.h"

namespace weir::worker {

// The arguments of load_csv, load_json or read_xlsx. What is unset is decided from the data.
struct ReadOptions {
  std::vector<std::string> files;
  std::optional<bool> header;
  std::optional<size_t> header_rows;
  std::optional<size_t> skip;
  std::optional<size_t> skip_footer;
  std::optional<std::string> comment;
  std::string totals;
  std::string delimiter;
  std::string quote = "\"";
  std::string encoding;
  std::string decimal_separator;
  std::string date_format;
  std::string sheet;
  std::string file_column;
  std::string sheet_column;
  // What file_column leaves out of a path: the first of these that it starts with.
  std::vector<std::string> folders;
  std::string range;
  std::vector<Column> schema;
  std::vector<std::string> null_values;
  bool all_varchar = false;
  bool trim = false;
  bool null_padding = false;
  bool all_rows = false;
  bool trust_formulas = false;
  bool fill_merged = true;
  std::string as_written;  // All of the above but the files.

  // As file_column gives it.
  std::string ShortName(const std::string& path) const;
  // By the option `comment`.
  bool IsComment(const FileRow& row) const;
  bool IsNullValue(std::string_view text) const;
  // As `schema` spells it; empty when it does not name the column.
  std::string PinnedType(std::string_view column) const;
};

// What the readers of one job share: its connection, its log, and files that last as long as it.
class FileReading {
 public:
  FileReading(Connection& connection, PartCache* cache, NamedInputs& inputs)
      : connection_(connection), cache_(cache), inputs_(inputs) {}
  FileReading(const FileReading&) = delete;
  FileReading& operator=(const FileReading&) = delete;
  ~FileReading();

  Connection& connection() { return connection_; }
  // Null unless the job has parts. A reader then adds its files to the inputs, and only names them.
  PartCache* cache() const { return cache_; }
  NamedInputs& inputs() { return inputs_; }
  std::string NewTemporaryFile();

  void Inform(std::string text) { Note({MessageLevel::kInfo, std::move(text)}); }
  void Warn(std::string text) { Note({MessageLevel::kWarning, std::move(text)}); }
  void Note(Message message);
  std::vector<Message> TakeNotes();
  // Returns the notes that `step` makes, in place of logging them. If it throws, they are logged.
  std::vector<Message> Divert(const std::function<void()>& step);

 private:
  Connection& connection_;
  PartCache* cache_;
  NamedInputs& inputs_;
  std::vector<std::string> temporary_files_;
  std::vector<Message> notes_;
  size_t unshown_notes_ = 0;
};

JobError BrokenQuote(const RowSource& source, const FileRow& row);

// Each reads all of its new files once, to decide their layout and types, and returns a query for
// the rows. They throw JobError rather than guess.
std::string ReadCsv(const ReadOptions& options, FileReading& reading);
std::string ReadJson(const ReadOptions& options, FileReading& reading);
std::string ReadXlsx(const ReadOptions& options, FileReading& reading);

// Hands `consume` the query that ReadCsv would return, which it must run to its end. A large file
// is first read with the types of its first and last rows, while all of its values are checked.
// Only if those types do not hold, `consume` is called again, and must replace what it made.
using QueryConsumer = std::function<void(const std::string& query)>;
void ConsumeCsv(const ReadOptions& options, FileReading& reading, const QueryConsumer& consume);

}  // namespace weir::worker
