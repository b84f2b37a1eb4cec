#pragma once

#include <duckdb.h>

#include <string>
#include <vector>

#include "base/rows.h"

namespace weir::worker {

// Once for an engine.
void RegisterRowDigest(duckdb_connection connection);

// SQL for 64 bits that differ whenever a value of these columns does, in its type or its tag too.
// DuckDB's own hash is the same for values that only compare equal, and is weak on long text.
// There is at least one column. `qualifier` is a table's alias with its dot.
std::string RowDigestSql(const std::vector<Column>& columns, const std::string& qualifier = {});

}  // namespace weir::worker
