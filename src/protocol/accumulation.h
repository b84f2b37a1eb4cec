#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/table_mode.h"
#include "protocol/relation.h"

// How the rows of a node's first output, its batch, enter its accumulated table.
namespace weir::protocol {

struct TablePart {
  StoredPart file;
  bool is_closed = false;  // It holds versions of a history that have ended, and no others.
  uint64_t number = 0;     // Of a new one, in place of its path; see Accumulation::PartPath.
  WEIR_FIELDS(file, is_closed, number)
};

// Rows of the table, by their positions, and the rows of the periods that take their place.
struct Splice {
  uint64_t begin = 0;
  uint64_t end = 0;
  Relation rows;
  WEIR_FIELDS(begin, end, rows)
};

// The earlier rows that agree with one of these, in all of its columns, go.
struct Removal {
  std::string path;  // Of a DuckDB file.
  std::string table;
  WEIR_FIELDS(path, table)
};

// An input as it was for the last batch, and as it is now.
struct ChangedInput {
  Relation before;
  Relation now;
  WEIR_FIELDS(before, now)
};

struct Accumulation {
  std::string node;
  TableMode mode = TableMode::kAppend;
  std::vector<std::string> key;
  std::string changed_at;
  bool closes_missing = true;
  bool may_close_all = false;

  // The table as it is. It has no parts before its first batch.
  std::string schema;
  std::vector<TablePart> parts;
  bool is_new_key = false;  // Its rows have not been told apart by this key yet.
  // An append table ends with them. The batch may be that one again, unless this is 0 or one of the
  // inputs has other rows.
  uint64_t last_batch_rows = 0;
  std::vector<ChangedInput> inputs;
  // Of a merge or a history: parts of the last batch, whose rows it has taken under these settings.
  std::vector<std::string> taken_parts;
  bool has_taken_batch = false;  // So it stays as it is.

  int64_t now = 0;                // Milliseconds since 1970.
  std::vector<Splice> splices;    // Of periods, in order. They are its batch.
  std::vector<Removal> removals;  // Of an incremental load, whose batch is the rows that it adds.
  bool replaces_all = false;      // Those two leave no earlier row.

  std::string path_prefix;
  uint64_t part_rows = 0;  // As in PartReuse.
  WEIR_FIELDS(node, mode, key, changed_at, closes_missing, may_close_all, schema, parts, is_new_key,
              last_batch_rows, inputs, taken_parts, has_taken_batch, now, splices, removals,
              replaces_all, path_prefix, part_rows)

  std::string PartPath(uint64_t number) const {
    return path_prefix + std::to_string(number) + ".parquet";
  }
};

// The table as it would become.
struct Accumulated {
  std::string schema;
  std::vector<TablePart> parts;
  TableChanges changes;
  uint64_t batch_rows = 0;
  std::vector<std::string> taken_parts;  // For the next Accumulation.
  WEIR_FIELDS(schema, parts, changes, batch_rows, taken_parts)
};

}  // namespace weir::protocol
