#include "exec/worker_settings.h"

#include <algorithm>
#include <thread>

#include "base/text.h"
#include "sql/functions.h"

namespace weir::exec {

protocol::Settings ReaderSettings(const std::string& resources, const graph::HostPolicy& host) {
  const std::string temporary = host.TemporaryFolder();
  protocol::Settings settings{
      .resources = resources, .scratch = NewTemporaryPath(temporary), .temporary = temporary};
  host.Confine(settings);
  return settings;
}

protocol::Settings FlowSettings(const graph::Flow& flow, store::Store& store,
                                store::Store::Access access, const std::string& memory_limit) {
  protocol::Settings settings =
      ReaderSettings(StatFile(flow.resources) ? flow.resources : flow.file.folder, *flow.host);
  if (access == store::Store::Access::kWrite) {
    settings.scratch = store.objects().staging_folder() + "/spill";
  }
  settings.timezone = flow.timezone;
  for (size_t i = 0; i < flow.macros.size(); ++i) {
    if (flow.uses_macro[i])
      settings.macros.push_back({flow.macros[i].name, flow.macros[i].statement});
  }
  // A large query uses every core by itself; parallel jobs are for the small ones.
  settings.parallel_jobs = std::clamp(std::thread::hardware_concurrency(), 2U, 8U);
  if (flow.extract) settings.parallel_jobs = static_cast<uint32_t>(flow.extract->parallel);
  if (settings.confinement) {
    flow.host->LetIn(flow, store, access == store::Store::Access::kWrite, settings);
    return settings;
  }
  settings.memory_limit = memory_limit.empty() ? flow.memory_limit : memory_limit;
  if (!graph::CheckMemoryLimit(settings.memory_limit).empty()) settings.memory_limit.clear();
  for (const std::string& name : flow.extensions) {
    // Checking parses, which needs no extension, and must not connect.
    if (sql::IsProvidedExtension(name) || access == store::Store::Access::kNone ||
        !IsIdentifier(name))
      continue;
    settings.extensions.push_back({.name = name, .install = true});
    settings.extensions.push_back({.name = name});
  }
  return settings;
}

}  // namespace weir::exec
