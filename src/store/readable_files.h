#pragma once

#include <string>
#include <vector>

#include "store/store.h"

namespace weir::store {

// The files of a store whose sources its user may read.
struct ReadableFiles {
  std::vector<std::string> paths;
  int64_t last_run = 0;  // Only a run puts another file in the place of one.
};

// Those of the current and previous results. A run also gets those that it could reuse or send.
ReadableFiles ListReadableFiles(Store& store, bool for_run);

// For results and runs from before their sources were recorded.
void AssumeSources(Store& store, const std::string& sources);

}  // namespace weir::store
