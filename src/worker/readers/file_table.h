#pragma once

#include <functional>
#include <string>
#include <vector>

#include "worker/readers/reading.h"
#include "worker/readers/values/column_profile.h"

namespace weir::worker {

// One column of one file.
struct FileField {
  void Add(std::string_view text, FileCell::Mark mark, const ReadOptions& options) {
    const bool is_tight = !text.empty() && static_cast<unsigned char>(text.front()) > ' ' &&
                          static_cast<unsigned char>(text.back()) > ' ';
    if (is_tight && options.null_values.empty()) return profile.Add(text, mark);
    AddLoose(text, mark, options);
  }

  uint64_t CountValues() const { return profile.values + profile.no_value_count; }

  std::string name;      // As the file has it.
  std::string own_type;  // If the scan gives it typed already.
  ColumnProfile profile;
  Tally padded;  // Values with spaces around them.
  bool has_blanks = false;
  WEIR_FIELDS(name, own_type, profile, padded, has_blanks)

 private:
  void AddLoose(std::string_view text, FileCell::Mark mark, const ReadOptions& options);
};

// A call that gives a file's rows with nothing left for DuckDB to guess: field N is the column cN.
struct FileScan {
  std::string function;
  std::string path;
  std::string arguments;  // Those after the path.
  std::string alias;
  WEIR_FIELDS(function, path, arguments, alias)

  // Ready to follow FROM. Files whose scans differ in nothing else can share one.
  std::string Sql(const std::vector<std::string>& paths) const;
};

// As a list for one of DuckDB's readers, which takes each name for itself and not for a glob.
std::string FileListSql(const std::vector<std::string>& paths);

// `options` say how the file is delimited.
FileScan DelimitedScan(std::string path, size_t fields, const std::string& options);

// The table in one file, once every value of it has been seen.
struct FileTable {
  FileTable() = default;
  FileTable(std::string file, const std::vector<std::string>& names, const ReadOptions& options);

  void AddField(const std::string& field_name, const ReadOptions& options);
  // What its scan reads, which may be a copy that is made only now.
  std::string ScanPath() const { return make_copy ? make_copy() : scan.path; }
  std::string ScanSql() const { return scan.Sql({ScanPath()}); }

  std::string name;  // As messages give it.
  std::string path;
  std::string sheet;
  std::string version;  // Changes with the file and the options. Empty in a job without parts.
  std::vector<FileField> fields;
  FileScan scan;
  uint64_t rows = 0;
  uint64_t empty_rows = 0;  // Of nothing but separators and spaces.
  bool scans_empty_rows = false;
  bool has_header = true;
  std::string delimiter;  // Of a CSV file.
  std::string records;    // Of a JSON file: what its reader has seen, as bytes.
  // Where a value first stands, as messages give it: "orders.csv:12". It reads the file again.
  std::function<std::string(size_t field, std::string_view value)> locate;
  std::function<std::string()> make_copy;
  WEIR_FIELDS(name, path, sheet, fields, scan, rows, empty_rows, scans_empty_rows, has_header,
              delimiter, records)

  // As where the comma is the decimal separator.
  bool HasSemicolons() const { return delimiter == ";"; }
};

}  // namespace weir::worker
