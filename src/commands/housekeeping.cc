#include "commands/housekeeping.h"

#include <fmt/core.h>

#include <charconv>

#include "base/embedded.h"
#include "commands/flow_session.h"
#include "load/load_flow.h"
#include "store/data_folder.h"

namespace weir::commands {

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

std::vector<store::RunRecord> RunHistory(const graph::FlowOptions& options, int64_t limit) {
  const graph::FlowFile file = load::FindFlowFile(options.path);
  store::Store store(file.folder, store::Store::Access::kRead, {}, {},
                     options.host->MakeSourceCheck());
  return store::ListRuns(store, file.name, limit);
}

store::RunRecord ReadRun(const graph::FlowOptions& options, const std::string& run) {
  const graph::FlowFile file = load::FindFlowFile(options.path);
  store::Store store(file.folder, store::Store::Access::kRead, {}, {},
                     options.host->MakeSourceCheck());
  int64_t id = 0;
  if (run == "last") {
    for (const store::RunRecord& last : store::ListRuns(store, file.name, 1)) id = last.id;
  } else if (std::from_chars(run.data(), run.data() + run.size(), id).ptr !=
             run.data() + run.size()) {
    id = 0;
  }
  std::optional<store::RunRecord> record = store::FindRun(store, id);
  if (!record)
    throw Error::NotFound(fmt::format("there is no run '{}'", run), "'weir log' lists them");
  return std::move(*record);
}

store::Freed FreeUnusedResults(const graph::FlowOptions& options,
                               const store::Store::WaitNotice& on_wait) {
  const std::string folder = load::FindFlowFile(options.path).folder;
  store::MigrateDataFolder(folder);
  if (!exec::HasUsedCluster(folder)) {
    store::Store store(folder, store::Store::Access::kWrite, on_wait);
    return store::CollectGarbage(store, on_wait);
  }
  FlowSession session({.flow = options,
                       .access = store::Store::Access::kWrite,
                       .on_wait = on_wait,
                       .despite_errors = true});
  const std::set<std::string> connections =
      session.services.clusters().Used(session.services.last());
  store::Freed freed = store::CollectGarbage(session.services.store(), on_wait);
  for (const std::string& connection : connections)
    freed.tables += session.services.clusters().Sweep(connection);
  return freed;
}

}  // namespace weir::commands
