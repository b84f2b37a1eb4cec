#pragma once

#include <cstdint>
#include <string>

#include "base/serialized_fields.h"

namespace weir {

// How much of a node was computed. It is empty for a node whose input is too small to have parts.
struct Effort {
  uint64_t computed = 0;
  uint64_t total = 0;
  bool counts_partitions = false;  // Rather than parts.
  std::string why_whole;           // In place of the counts, as in "because of LIMIT".
  WEIR_FIELDS(computed, total, counts_partitions, why_whole)

  bool IsEmpty() const { return total == 0 && !counts_partitions && why_whole.empty(); }
  // As in "1 of 101 parts", or "all rows, because of LIMIT".
  std::string Text() const;
};

}  // namespace weir
