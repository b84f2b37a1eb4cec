#include "commands/housekeeping.h"

#include <fmt/core.h>

#include <charconv>

#include "base/embedded.h"
#include "commands/flow_session.h"
#include "load/load_flow.h"
#include "store/data_folder.h"

namespace weir {

std::vector<std::string> InitProject(const std::string& folder) {
  std::vector<EmbeddedFile> files;
  for (const EmbeddedFile& file : ExampleProject()) {
    const std::string path = JoinPath(folder, file.path);
    if (!StatFile(path)) {
      files.push_back(file);
    } else if (file.path != ".gitignore") {
      throw Error::Refused(fmt::format("{} exists already", NormalPath(path)),
                           "name a new folder: weir init DIR");
    }
  }
  std::vector<std::string> written;
  for (const EmbeddedFile& file : files) {
    WriteFile(written.emplace_back(NormalPath(JoinPath(folder, file.path))), file.text);
  }
  return written;
}

std::vector<RunRecord> RunHistory(const FlowOptions& options, int64_t limit) {
  const FlowFile file = FindFlowFile(options.path);
  Store store(file.folder, Store::Access::kRead, {}, {}, options.host->MakeSourceCheck());
  return ListRuns(store, file.name, limit);
}

RunRecord ReadRun(const FlowOptions& options, const std::string& run) {
  const FlowFile file = FindFlowFile(options.path);
  Store store(file.folder, Store::Access::kRead, {}, {}, options.host->MakeSourceCheck());
  int64_t id = 0;
  if (run == "last") {
    for (const RunRecord& last : ListRuns(store, file.name, 1)) id = last.id;
  } else if (std::from_chars(run.data(), run.data() + run.size(), id).ptr !=
             run.data() + run.size()) {
    id = 0;
  }
  std::optional<RunRecord> record = FindRun(store, id);
  if (!record)
    throw Error::NotFound(fmt::format("there is no run '{}'", run), "'weir log' lists them");
  return std::move(*record);
}

Freed FreeUnusedResults(const FlowOptions& options, const Store::WaitNotice& on_wait) {
  const std::string folder = FindFlowFile(options.path).folder;
  MigrateDataFolder(folder);
  if (!HasUsedCluster(folder)) {
    Store store(folder, Store::Access::kWrite, on_wait);
    return CollectGarbage(store, on_wait);
  }
  FlowSession session({.flow = options,
                       .access = Store::Access::kWrite,
                       .on_wait = on_wait,
                       .despite_errors = true});
  const std::set<std::string> connections =
      session.services.clusters().Used(session.services.last());
  Freed freed = CollectGarbage(session.services.store(), on_wait);
  for (const std::string& connection : connections)
    freed.tables += session.services.clusters().Sweep(connection);
  return freed;
}

}  // namespace weir
