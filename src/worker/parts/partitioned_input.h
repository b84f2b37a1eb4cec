#pragma once

#include "worker/parts/named_inputs.h"
#include "worker/parts/part_cache.h"

namespace weir::worker {

// The input that a job's Partitioning names. It gives the same rows however often it is read.
NamedInput PartitionedInput(Connection& connection, const protocol::NodeJob& job, PartCache& cache);

}  // namespace weir::worker
