#pragma once

#include <string>
#include <vector>

#include "worker/readers/csv_records.h"
#include "worker/readers/reading.h"

namespace weir {

// Stands for the separator of a file with one column.
constexpr const char* kNoDelimiter = "\x1F";

// Where the table in a CSV file is, and how it is written.
struct CsvLayout {
  std::string name;  // As the user knows the file.
  std::string path;  // In UTF-8.
  std::string delimiter;
  std::vector<std::string> header;  // Blank names when it has none. Empty for an empty file.
  size_t records_before_data = 0;
  // DuckDB can skip to the data by counting lines, and needs no help with the first rows.
  bool is_plain = true;
  bool space_after_delimiter = false;
  bool quotes_everything = false;  // Then "" is how the file writes NULL.
};

// Decides from the first rows what the options leave open, and tells the log of skipped lines.
CsvLayout FindCsvLayout(const std::string& name, const ReadOptions& options, FileReading& reading);

struct TidyCsv {
  std::string path;
  size_t longest_line = 0;
};

// Copies the data rows into a file that DuckDB's strict reader takes: one kind of line end, and
// every row at the header's width. Throws, with the line, on a row that cannot be made so.
TidyCsv Tidy(const CsvLayout& layout, const ReadOptions& options, FileReading& reading);

}  // namespace weir
