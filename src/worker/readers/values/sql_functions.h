#pragma once

#include <duckdb.h>

#include <string>

// SQL that rewrites text for a cast, by the same code that judged it. Other text passes unchanged.

namespace weir::worker {

std::string PlainNumberSql(const std::string& value, char mark);
std::string IsoDateSql(const std::string& value, bool day_first);

// Once for an engine.
void RegisterValueFunctions(duckdb_connection connection);

}  // namespace weir::worker
