#pragma once

#include <optional>
#include <string>
#include <vector>

#include "worker/readers/reading.h"

namespace weir::worker {

// A query for what read_parquet gives of several `files` with the further `arguments`, if DuckDB
// would round a column whose type differs among them. Nothing when the call is exact as it is.
// With `by_name` the files' columns are united; otherwise the first file's are read.
std::optional<std::string> UniteParquetFiles(const std::vector<std::string>& files,
                                             const std::string& arguments, bool by_name,
                                             FileReading& reading);

// The same rows, for a job with parts.
NamedInput InputOfParquet(const std::vector<std::string>& files, const std::string& arguments,
                          bool by_name, FileReading& reading);

}  // namespace weir::worker
