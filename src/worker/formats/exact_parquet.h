#pragma once

#include <string>
#include <vector>

#include "worker/duck/connection.h"

// Parquet that gives back exactly the values and types that went in. A plain COPY rounds HUGEINT
// and INTERVAL, and forgets ENUM, UNION, BIT, time offsets, array sizes and collations.

namespace weir::worker {

struct WrittenParquet {
  uint64_t rows = 0;
  // JSON: [{"name": …, "type": …, "read": …}]. `read` restores an encoded column, so a result
  // stays readable however a later release encodes.
  std::string schema;
  std::vector<Column> written_as_text;
};

// `may_collate` says that a collation may be in play; looking costs a query. `options` are COPY's.
WrittenParquet WriteParquet(Connection& connection, Statement query, bool may_collate,
                            const std::string& path, const std::string& options = "FORMAT PARQUET");

// A query for the rows of a file that WriteParquet wrote.
std::string ReadParquet(const std::string& path, const std::string& schema, bool numbered = false);

}  // namespace weir::worker
