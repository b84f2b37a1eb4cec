#pragma once

#include <vector>

#include "worker/duck/connection.h"
#include "worker/parts/part_cache.h"

namespace weir::worker {

// Computes the outputs of a job with a Partitioning: only the partitions whose rows the cache has
// not seen. The result has a task for each output, up to one that fails.
protocol::NodeResult StorePartitions(Connection& connection, const protocol::NodeJob& job,
                                     PartCache* cache);

}  // namespace weir::worker
