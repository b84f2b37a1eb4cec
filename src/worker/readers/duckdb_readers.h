#pragma once

#include <string>
#include <vector>

#include "worker/readers/reading.h"

// Calls of DuckDB's own readers of text.

namespace weir::worker {

struct ReaderCall {
  std::string function;
  std::string paths;               // The first argument.
  std::vector<std::string> files;  // What that matches. None where DuckDB looks for itself.
  std::string others;              // The other arguments, each after a comma.
  std::vector<std::string> given;  // Their names.
  uint64_t bytes = 0;              // Of all the files that the query reads.

  bool IsCsv() const { return function.starts_with("read_csv"); }
};

// What to add to the arguments so that the types fit every row.
std::string WholeFileOptions(const ReaderCall& call, Connection& connection);

// For a job with parts, and a call whose files are known. CSV files are read one by one if DuckDB
// finds the same columns and formats in each.
NamedInput InputOfCall(const ReaderCall& call, FileReading& reading);

}  // namespace weir::worker
