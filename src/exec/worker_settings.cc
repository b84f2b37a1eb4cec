#include "exec/worker_settings.h"

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "sql/functions.h"

namespace weir {

Settings ReaderSettings(const std::string& resources, const HostPolicy& host) {
  const std::string temporary = host.TemporaryFolder();
  Settings settings{
      .resources = resources, .scratch = NewTemporaryPath(temporary), .temporary = temporary};
  host.Confine(settings);
  return settings;
}

Settings FlowSettings(const Flow& flow, Store& store, Store::Access access,
                      const std::string& memory_limit) {
  Settings settings =
      ReaderSettings(StatFile(flow.resources) ? flow.resources : flow.file.folder, *flow.host);
  if (access == Store::Access::kWrite) {
    settings.scratch = store.objects().staging_folder() + "/spill";
  }
  settings.timezone = flow.timezone;
  // A large query uses every core by itself; parallel jobs are for the small ones.
  settings.parallel_jobs = std::clamp(std::thread::hardware_concurrency(), 2U, 8U);
  if (flow.extract) settings.parallel_jobs = static_cast<uint32_t>(flow.extract->parallel);
  if (settings.confinement) {
    flow.host->LetIn(flow, store, access == Store::Access::kWrite, settings);
    return settings;
  }
  settings.memory_limit = memory_limit.empty() ? flow.memory_limit : memory_limit;
  if (!CheckMemoryLimit(settings.memory_limit).empty()) settings.memory_limit.clear();
  for (const std::string& name : flow.extensions) {
    // Checking parses, which needs no extension, and must not connect.
    if (IsProvidedExtension(name) || access == Store::Access::kNone || !IsIdentifier(name))
      continue;
    settings.extensions.push_back({.name = name, .install = true});
    settings.extensions.push_back({.name = name});
  }
  return settings;
}

}  // namespace weir
