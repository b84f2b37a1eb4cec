#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "base/serialized_fields.h"

namespace weir {

// The ways in which a node's table takes in the rows of each run.
enum class TableMode : uint8_t { kAppend, kMerge, kHistory, kPeriods, kIncremental };

// As users write them, and as they are stored.
constexpr std::array<std::string_view, 5> kTableModes = {"append", "merge", "history", "periods",
                                                         "incremental"};

// What one run did to an accumulated table, in rows.
struct TableChanges {
  uint64_t added = 0;    // In a history: keys that had no current version.
  uint64_t changed = 0;  // In a history: further versions of a key.
  uint64_t closed = 0;   // Keys of a history that no longer come.
  uint64_t removed = 0;
  WEIR_FIELDS(added, changed, closed, removed)

  // As in "added 3 rows, changed 1"; "no row changed" when all are 0.
  std::string Text() const;
};

}  // namespace weir
