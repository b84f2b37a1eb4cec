#include "store/generations.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>
#include <filesystem>

#include "base/hash.h"
#include "store/data_folder.h"

namespace weir::store {

KeptGenerations::KeptGenerations(const Store& store, const std::string& published)
    : folder_(DataPath(store.project_folder(),
                       fmt::format("generations/{}-{}", weir::NameOf(published),
                                   Digest(NormalPath(published)).substr(0, 8)))) {}

std::string KeptGenerations::PathOf(int64_t generation) const {
  return fmt::format("{}/{}.duckdb", folder_, generation);
}

std::vector<int64_t> KeptGenerations::List() const {
  std::vector<std::pair<std::filesystem::file_time_type, int64_t>> found;
  for (const std::string& name : ListFolder(folder_)) {
    const int64_t generation = std::strtoll(name.c_str(), nullptr, 10);
    if (name != weir::NameOf(PathOf(generation))) continue;
    found.emplace_back(std::filesystem::last_write_time(PathOf(generation)), generation);
  }
  std::sort(found.rbegin(), found.rend());
  std::vector<int64_t> generations;
  for (const auto& [time, generation] : found) generations.push_back(generation);
  return generations;
}

void KeptGenerations::Prune(size_t count) const {
  const std::vector<int64_t> generations = List();
  for (size_t i = count; i < generations.size(); ++i) RemoveTree(PathOf(generations[i]));
}

}  // namespace weir::store
