#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/readers/layout/file_row.h"
#include "worker/readers/reading.h"

namespace weir::worker {

// The top of a table: its names, and what its first rows show of its columns.
struct TableHead {
  std::vector<std::string> names;  // Blank when it has none.
  std::vector<FileRow> header_rows;
  std::vector<FileRow> rows_above;
  uint64_t first_data_row = 0;  // As FileRow::number.
  std::vector<FileRow> first_rows;
  std::vector<ColumnPattern> patterns;
  bool is_whole = false;  // The file has no more rows than these.

  // Whether a CSV row has a field for each name, and no value beyond the header's end.
  bool Fits(const FileRow& row) const;
  // The first field that most rows fill; past the last if there is none.
  size_t KeyField() const;
};

// The first rows that are not blank, without those that the options `skip` and `comment` leave out.
std::vector<FileRow> ReadFirstRows(const RowSource& source, const ReadOptions& options);

// Decides what the options leave open, tells the log, and throws where the rows do not decide it.
// Nothing for a file without rows.
std::optional<TableHead> FindHead(const RowSource& source, const ReadOptions& options,
                                  FileReading& reading);

}  // namespace weir::worker
