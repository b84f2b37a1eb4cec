#pragma once

#include <cstdint>

namespace weir::sql {

// What a write does to the rows that a table has. Only an append does harm when it is sent twice.
enum class WriteMode : uint8_t {
  kAppend,
  kReplace,
  kMerge,  // Rows with a key that the table has are updated, and the others are added.
};

}  // namespace weir::sql
