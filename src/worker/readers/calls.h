#pragma once

#include "protocol/jobs.h"
#include "worker/readers/reading.h"

namespace weir {

// The relation's SQL, with its reads of files made ready for DuckDB:
// - load_csv, load_json and read_xlsx, which are Weir's, become queries;
// - DuckDB's CSV and JSON readers decide their types on all rows, unless the call says otherwise;
// - the name of a remote file becomes that of its local copy.
Statement PrepareReads(const Relation& relation, FileReading& reading);

}  // namespace weir
