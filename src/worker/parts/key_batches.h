#pragma once

#include <map>
#include <optional>

#include "worker/parts/batches.h"
#include "worker/parts/part_cache.h"

namespace weir::worker {

// The column that is the key, for each divided input.
using InputKeys = std::map<size_t, std::string>;

// Whether values that DuckDB finds equal have equal hashes.
bool CanBeKey(const Column& column, const NamedInput& input);

// Moves rows between plain batches, so that all rows of a key are in the first batch that has it. A
// batch then changes only when one that holds any of its keys does. Nothing if the keys are so
// scattered that most batches would change with any.
std::optional<std::vector<Batch>> GatherKeys(std::vector<Batch> batches, const InputKeys& keys,
                                             const NamedInputs& inputs, PartCache& cache,
                                             Connection& connection);

}  // namespace weir::worker
