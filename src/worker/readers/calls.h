#pragma once

#include "protocol/jobs.h"
#include "worker/readers/reading.h"

namespace weir::worker {

// The relation's SQL, with its reads of files made ready for DuckDB:
// - load_csv, load_json and read_xlsx, which are Weir's, become queries;
// - DuckDB's CSV and JSON readers decide their types on all rows, unless the call says otherwise;
// - their globs match the files that Weir's do, and Parquet files are united without rounding;
// - the name of a remote file becomes that of its local copy;
// - in a job with parts, the files of each reader become a named input.
Statement PrepareReads(const protocol::Relation& relation, FileReading& reading);

// If the relation's SQL does no more than select all of one load_csv, has `consume` run it as
// ConsumeCsv does, and returns true.
bool ConsumeBareLoad(const protocol::Relation& relation, FileReading& reading,
                     const std::function<void(const Statement&)>& consume);

}  // namespace weir::worker
