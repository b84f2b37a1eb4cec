#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/serialized_fields.h"
#include "protocol/relation.h"
#include "sql/endpoint.h"
#include "sql/row_filter.h"
#include "sql/write_mode.h"

// The jobs that read and write the tables of databases, and of an extract's file.

namespace weir::protocol {

struct LoadedColumn {
  std::string name;
  std::string type;
  std::string source_type;
  WEIR_FIELDS(name, type, source_type)
};

struct LoadedTable {
  std::string name;
  uint64_t rows = 0;
  std::vector<LoadedColumn> columns;
  std::string recipe;                    // What must stay the same for a load to add to it.
  std::optional<std::string> watermark;  // Its highest cursor.
  bool keeps_deleted = false;
  WEIR_FIELDS(name, rows, columns, recipe, watermark, keeps_deleted)
};

// What a published file says of itself. Only an extract's has a generation and tables.
struct Manifest {
  std::string environment;
  std::string published_at;
  int64_t generation = 0;
  int64_t parent = 0;  // The generation that it replaced.
  std::vector<LoadedTable> tables;
  std::string flow;  // The file that published it, from the published file's folder; or unknown.
  WEIR_FIELDS(environment, published_at, generation, parent, tables, flow)
};

struct Increment {
  std::string cursor;  // Empty when the table is always loaded whole.
  std::vector<std::string> key;
  int64_t overlap = 0;
  bool overlap_is_time = false;  // It is in seconds.
  bool keeps_deleted = false;
  bool reconciles = true;      // It also looks for what changed below the watermark.
  bool accepts_drift = false;  // Kept rows may lose a column.
  std::string node;            // In a flow, for messages to name.
  WEIR_FIELDS(cursor, key, overlap, overlap_is_time, keeps_deleted, reconciles, accepts_drift, node)
};

// One moment of a database, which every load that names it sees. It lasts until an EndSnapshotJob.
struct Snapshot {
  std::string name;          // Empty for a load that sees a moment of its own.
  int64_t timeout_secs = 0;  // The longest of its loads'.
  WEIR_FIELDS(name, timeout_secs)
};

// A table of a database. An empty schema is the default one.
struct TableAddress {
  std::string schema;
  std::string table;
  bool operator==(const TableAddress&) const = default;
  WEIR_FIELDS(schema, table)
};

// Copies a query's rows, or some columns of a table, from a database into a DuckDB file.
struct LoadJob {
  sql::Endpoint endpoint;
  std::string query;
  TableAddress from;
  // The table's columns among `columns` are taken, or with `all_but` the others.
  std::vector<std::string> columns;
  bool all_but = true;
  sql::RowFilter filter;  // Other rows of the table need not be taken.
  int64_t max_rows = -1;
  int64_t timeout_secs = 0;
  std::optional<uint64_t> enough_rows;  // The database is asked for no more.

  std::string path;
  std::string storage_version;
  std::string table;

  Increment increment;
  std::optional<LoadedTable> before;
  std::string before_path;  // It may be the published file, so only a copy of it is opened.
  Relation before_parts;    // In a flow, in place of that file.
  // `before` has this load's recipe. If it also has a watermark, an extract's `path` has its rows.
  bool continues = false;
  bool has_other_key = false;  // Than `before`; or another cursor.
  Snapshot snapshot;
  bool closes_file = false;  // For another process to open.
  WEIR_FIELDS(endpoint, query, from, columns, all_but, filter, max_rows, timeout_secs, enough_rows,
              path, storage_version, table, increment, before, before_path, before_parts, continues,
              has_other_key, snapshot, closes_file)
};

// It gets no reply, and is done before any later job starts.
struct EndSnapshotJob {
  std::string name;
  WEIR_FIELDS(name)
};

// Starts the file that a refresh fills, with some tables of the earlier one.
struct CarryOverJob {
  std::string before_path;  // A copy, which may be taken.
  std::string path;
  std::string storage_version;
  std::vector<std::string> tables;
  bool may_copy_file = false;  // Its other tables may linger in the new file's unused blocks.
  WEIR_FIELDS(before_path, path, storage_version, tables, may_copy_file)
};

struct ReadManifestJob {
  std::string path;
  WEIR_FIELDS(path)
};

// Completes and closes a file that loads have filled.
struct SealJob {
  std::string path;
  Manifest manifest;
  WEIR_FIELDS(path, manifest)
};

// An append that got through, in a run that did not make all of its deliveries.
struct EarlierAppend {
  TableAddress to;  // It counts only if this is the same table, perhaps under another spelling.
  Relation rows;
  std::string witness;
  WEIR_FIELDS(to, rows, witness)
};

// Writes a stored relation to a database.
struct WriteTableJob {
  sql::Endpoint endpoint;
  TableAddress to;
  sql::WriteMode mode = sql::WriteMode::kAppend;
  std::vector<std::string> key;  // Of a merge.
  Relation rows;
  // A file that is written just before the commit. If it is there already, the job first finds out
  // whether that commit happened, and if so appends nothing. It is removed when none did.
  std::string witness;
  bool was_confirmed = false;  // The witnessed write is known to have succeeded.
  bool only_finds_out = false;
  bool is_forced = false;  // Rows go again that were written and have been found missing.
  std::vector<EarlierAppend> earlier;  // Oldest first. Their rows are left out.
  WEIR_FIELDS(endpoint, to, mode, key, rows, witness, was_confirmed, only_finds_out, is_forced,
              earlier)
};

// Lists the schemas, one's tables, or one table's columns with their types.
struct CatalogJob {
  sql::Endpoint endpoint;
  std::vector<std::string> path;
  WEIR_FIELDS(endpoint, path)
};

}  // namespace weir::protocol
