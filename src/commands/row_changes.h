#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "exec/worker_process.h"

namespace weir::commands {

// One of the two stored tables that are compared.
struct ComparedTable {
  protocol::Relation stored;
  std::vector<Column> columns;
  uint64_t rows = 0;
};

// A column that both tables have, by its position in each.
struct SharedColumn {
  size_t before = 0;
  size_t after = 0;
  bool is_key = false;
};

struct ChangedRow {
  Row before;
  Row after;
  std::vector<size_t> columns;  // Those that differ, among the shared ones.
};

struct RowChanges {
  uint64_t added = 0;
  uint64_t removed = 0;
  uint64_t changed = 0;
  std::vector<uint64_t> changed_by_column;  // For each shared one.
  // How many keys belong to more than one row.
  uint64_t duplicate_keys_before = 0;
  uint64_t duplicate_keys_after = 0;
  // The first of each kind, in the order of their table.
  std::vector<Row> added_rows;
  std::vector<Row> removed_rows;
  std::vector<ChangedRow> changed_rows;
};

// Rows that are equal in the shared columns pair off first, one for one. Of the rest, those with
// equal keys pair off in their order, and are changed. NULL equals NULL. What is left is added or
// removed.
RowChanges CompareRows(exec::Worker& worker, const ComparedTable& before,
                       const ComparedTable& after, const std::vector<SharedColumn>& shared,
                       uint64_t samples);

}  // namespace weir::commands
