#pragma once

#include <span>
#include <string>
#include <vector>

#include "worker/parts/named_inputs.h"

namespace weir::worker {

// Runs of neighbouring slices with about `rows` rows each. Whether a run ends depends on its last
// slice alone, so one that comes, changes or goes disturbs at most two runs.
std::vector<std::vector<size_t>> StableRuns(std::span<const Slice> slices, uint64_t rows);

// The rows of the divided inputs that one part is computed from.
struct Batch {
  struct Selection {
    size_t input = 0;
    std::vector<size_t> slices;
    std::string condition;  // Empty for all of their rows.
  };

  std::string version;
  uint64_t rows = 0;  // An estimate.
  std::vector<Selection> selections;

  std::string RowsOf(size_t input, const NamedInputs& inputs) const;
};

// One for each stable run of the input's slices.
std::vector<Batch> BatchesOf(size_t input, const NamedInputs& inputs, uint64_t rows);

}  // namespace weir::worker
