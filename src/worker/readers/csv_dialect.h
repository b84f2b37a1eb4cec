#pragma once

#include <string>
#include <vector>

#include "worker/readers/reading.h"

namespace weir::worker {

// Stands for the separator of a file with one column.
constexpr const char* kNoDelimiter = "\x1F";

// How one CSV file is written.
struct CsvDialect {
  std::string name;  // As the user knows the file.
  std::string path;  // In UTF-8.
  std::string delimiter;
  std::string quote;
  bool has_sep_line = false;
  bool space_after_delimiter = false;
  bool quotes_everything = false;  // Then "" is how the file writes NULL.

  RowSource Rows() const;
  // Some rows up to the last, without true numbers.
  std::vector<FileRow> LastRows() const;
  // Whether DuckDB can skip to this row by counting lines, and read on without help.
  bool IsPlainFrom(uint64_t row) const;
};

// Decides from the first rows what the options leave open.
CsvDialect FindCsvDialect(const std::string& name, const ReadOptions& options,
                          FileReading& reading);

}  // namespace weir::worker
