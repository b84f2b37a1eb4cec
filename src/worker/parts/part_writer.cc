#include "worker/parts/part_writer.h"

#include <set>

#include "worker/duck/in_parallel.h"

namespace weir::worker {

size_t CountMissing(std::span<const WantedPart> wanted, PartCache& cache) {
  return static_cast<size_t>(std::ranges::count_if(
      wanted, [&](const WantedPart& part) { return cache.Find(part.key) == nullptr; }));
}

std::vector<protocol::StoredPart> ObtainParts(std::span<const WantedPart> wanted,
                                              const ParquetFormat& format, PartCache& cache,
                                              Connection& connection) {
  std::vector<std::pair<std::string, Statement>> missing;
  std::set<std::string> keys;
  for (const WantedPart& part : wanted) {
    if (cache.Find(part.key) == nullptr && (part.decides_plan || !cache.reuse().only_plans) &&
        keys.insert(part.key).second)
      missing.emplace_back(part.key, part.query());
  }
  ForEachInParallel(connection, missing.size(), [&](Connection& own, size_t i) {
    cache.KeepFile(missing[i].first, [&](const std::string& path, std::string& /*note*/) {
      return format.Write(own, missing[i].second, path);
    });
  });
  // A planned part is taken to keep the same share of its rows as the known ones do.
  uint64_t known_in = 1;
  uint64_t known_out = 1;
  for (const WantedPart& part : wanted) {
    const protocol::KeptPart* kept = cache.Find(part.key);
    known_in += kept != nullptr ? part.likely_rows : 0;
    known_out += kept != nullptr ? kept->file.rows : 0;
  }
  std::vector<protocol::StoredPart> parts;
  for (const WantedPart& part : wanted) {
    const protocol::KeptPart* kept = cache.Find(part.key);
    parts.push_back(
        kept != nullptr
            ? kept->file
            : protocol::StoredPart{part.key, "", 1 + part.likely_rows * known_out / known_in});
  }
  return parts;
}

}  // namespace weir::worker
