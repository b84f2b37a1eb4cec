#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/duck/connection.h"

namespace weir {

// The arguments of load_csv, load_json or read_xlsx. What is unset is decided from the data.
struct ReadOptions {
  std::vector<std::string> files;
  std::optional<bool> header;
  std::optional<size_t> skip;
  std::string delimiter;
  std::string quote = "\"";
  std::string encoding;
  std::string decimal_separator;
  std::string date_format;
  std::string sheet;
  std::string range;
  std::vector<Column> schema;
  std::vector<std::string> null_values;
  bool all_varchar = false;
  bool trim = false;
  bool null_padding = false;
};

// What the readers of one job share: its connection, its log, and files that last as long as it.
class FileReading {
 public:
  explicit FileReading(Connection& connection) : connection_(connection) {}
  FileReading(const FileReading&) = delete;
  FileReading& operator=(const FileReading&) = delete;
  ~FileReading();

  Connection& connection() { return connection_; }
  std::string NewTemporaryFile();

  void Inform(std::string text) { Note({"info", std::move(text)}); }
  void Warn(std::string text) { Note({"warning", std::move(text)}); }
  std::vector<Message> TakeNotes();

 private:
  void Note(Message message);

  Connection& connection_;
  std::vector<std::string> temporary_files_;
  std::vector<Message> notes_;
  size_t unshown_notes_ = 0;
};

// Each reads all of its files once, to decide their layout and types, and returns a query for the
// rows. They throw JobError rather than guess.
std::string ReadCsv(const ReadOptions& options, FileReading& reading);
std::string ReadJson(const ReadOptions& options, FileReading& reading);
std::string ReadXlsx(const ReadOptions& options, FileReading& reading);

}  // namespace weir
