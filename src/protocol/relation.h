#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/serialized_fields.h"

namespace weir::protocol {

// A name in a query, and the relation of the same job that it stands for.
struct TableBinding {
  std::string name;
  uint32_t relation = 0;
  WEIR_FIELDS(name, relation)
};

// A file or glob that a query names, and where to read it: elsewhere, if it is remote.
struct NamedFile {
  std::string name;
  std::string local;
  WEIR_FIELDS(name, local)
};

// One of the Parquet files that a stored output is made of.
struct StoredPart {
  std::string object;  // The digest of its bytes.
  std::string path;
  uint64_t rows = 0;
  WEIR_FIELDS(object, path, rows)
};

// A stored output (`parts` and `schema`), one Parquet file of that form (`path` and `schema`), a
// table of a DuckDB file (`path` and `table`), or a query over earlier relations.
struct Relation {
  std::string path;
  std::string schema;
  std::string table;
  std::string sql;
  std::vector<TableBinding> tables;
  bool dynamic_pivot = false;
  std::vector<NamedFile> files;
  std::optional<uint64_t> limit;
  bool numbered = false;      // A stored result also has each row's position, as kRowNumber.
  bool is_read_only = false;  // Of a DuckDB file.
  bool may_collate = false;   // Its `sql` does not show that: it has a macro, or a temporary table.
  std::vector<StoredPart> parts;
  WEIR_FIELDS(path, schema, table, sql, tables, dynamic_pivot, files, limit, numbered, is_read_only,
              may_collate, parts)

  bool IsParquet() const { return !parts.empty() || (!path.empty() && table.empty()); }
};

}  // namespace weir::protocol
