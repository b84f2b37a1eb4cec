#pragma once

#include <duckdb.h>

namespace weir::worker {

// Adds weir_hash_integer(BIGINT, seed) and weir_hash_text(VARCHAR, seed), which give what
// PostgreSQL's hashint8extended and hashtextextended do on a little-endian server. Both are Bob
// Jenkins's lookup3, and cannot change there, since hash partitions depend on them.
void RegisterPostgresHashes(duckdb_connection connection);

}  // namespace weir::worker
