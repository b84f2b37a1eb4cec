#pragma once

#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "worker/duck/strings.h"
#include "worker/readers/column_types.h"

namespace weir {

struct FileCell {
  // What the file says that the cell is, whatever it looks like.
  enum class Mark : uint8_t { kNone, kJsonString, kTextCell };

  std::string_view text;  // Empty when there is none.
  Mark mark = Mark::kNone;
};

// Sees every row of one or more files, as text, and then writes the query that types them. Columns
// are united by name. In the source that the query reads, column N is named cN.
class TableProfile {
 public:
  TableProfile(const ReadOptions& options, Locator locate, FileReading& reading)
      : options_(options), locate_(std::move(locate)), reading_(reading) {}

  // The columns that a header names. Blank and repeated names get names of their own.
  std::vector<size_t> AddHeader(const std::vector<std::string>& names);
  // `columns` says where each cell belongs.
  void AddRow(std::span<const FileCell> cells, std::span<const size_t> columns, const Place& place);
  // Many rows at once. Several threads may call this together.
  void AddChunk(std::span<const StringColumn> fields, std::span<const size_t> columns, size_t file);
  void AddCell(const FileCell& cell, size_t column, const Place& place);
  // The source has this column in a type of its own already.
  void SetType(size_t column, std::string type) { columns_[column].own_type = std::move(type); }

  size_t size() const { return columns_.size(); }

  // Also tells the log what was decided.
  std::string Query(const std::string& source, NumberCustom custom);

 private:
  struct Entry {
    std::string name;
    bool unnamed = false;
    std::string own_type;
    ColumnProfile profile;
    Tally padded;  // Values with spaces around them.
    bool has_blanks = false;
    std::unique_ptr<std::mutex> mutex = std::make_unique<std::mutex>();
  };

  // `first` is the row's first value that is not blank, if it has one.
  void NoteRow(std::string_view first, const Place& place);
  std::string ValueSql(size_t column, bool as_text) const;
  std::vector<std::string> PinnedTypes();
  std::vector<bool> FitDateFormat(const std::string& source);
  TypedColumn TypeColumn(size_t column, ColumnTyper& typer, const std::string& pinned,
                         bool fits_format);
  std::string RowFilter();

  const ReadOptions& options_;
  Locator locate_;
  FileReading& reading_;
  std::vector<Entry> columns_;
  std::unordered_map<std::string, size_t> by_name_;
  std::mutex rows_mutex_;
  Tally empty_rows_;
  Tally total_rows_;
};

}  // namespace weir
