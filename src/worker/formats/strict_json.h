#pragma once

#include <duckdb.h>

#include <string>

namespace weir::worker {

// SQL for a value as the text of JSON, in which NaN and the infinities are strings. DuckDB writes
// them bare, which is not JSON.
std::string StrictJsonSql(const std::string& value);

// Once for an engine.
void RegisterStrictJson(duckdb_connection connection);

}  // namespace weir::worker
