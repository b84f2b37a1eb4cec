#pragma once

#include <functional>
#include <string>
#include <vector>

#include "worker/formats/exact_parquet.h"
#include "worker/parts/part_cache.h"

namespace weir::worker {

struct WantedPart {
  std::string key;
  std::function<Statement()> query;  // Asked for only if the part is missing.
  uint64_t likely_rows = 0;
  bool decides_plan = false;  // It is computed even in a job that only plans.
};

size_t CountMissing(std::span<const WantedPart> wanted, PartCache& cache);

// Computes the parts that the cache lacks, several at a time, and returns all of them.
std::vector<protocol::StoredPart> ObtainParts(std::span<const WantedPart> wanted,
                                              const ParquetFormat& format, PartCache& cache,
                                              Connection& connection);

}  // namespace weir::worker
