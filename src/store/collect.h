#pragma once

#include <cstdint>

#include "store/store.h"

namespace weir::store {

struct Freed {
  uint64_t files = 0;
  uint64_t bytes = 0;
  uint64_t tables = 0;  // In clusters.
};

// Frees every result but the last two of each node, in each flow and environment. History stays,
// and so do the parts that the next run would use.
// The store must be open for writing.
Freed CollectGarbage(Store& store, const Store::WaitNotice& on_wait);
// The same after a run, but the results of the last 10 runs stay too. It does nothing while a
// reader has a lease. Returns whether any of those that it forgot were in a cluster.
bool FreeOldResults(Store& store);

// Frees what only the states of accumulated tables needed that are no longer kept, unless a reader
// has a lease.
void FreeOldTableStates(Store& store);

}  // namespace weir::store
