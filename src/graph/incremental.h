#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/value.h"

namespace weir::graph {

// How a load fetches only what has changed, in an extract or in a flow.
struct Incremental {
  std::string cursor;  // Empty when the table is always loaded whole.
  std::vector<std::string> key;
  int64_t overlap = 0;
  bool overlap_is_time = false;  // It is in seconds.
  bool keeps_deleted = false;
  bool reconciles = true;
};

// From the mapping under the key `incremental`.
Incremental ReadIncremental(const Value& mapping, Problems& problems);

}  // namespace weir::graph
