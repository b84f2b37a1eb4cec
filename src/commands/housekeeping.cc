#include "commands/housekeeping.h"

#include <fmt/chrono.h>
#include <fmt/core.h>

#include <charconv>
#include <nlohmann/json.hpp>

#include "base/embedded.h"
#include "base/json_text.h"
#include "exec/open_flow.h"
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
  Store store(file.folder, Store::Access::kRead, {}, {}, SourceCheckOf(options));
  return ListRuns(store, file.name, limit);
}

RunRecord ReadRun(const FlowOptions& options, const std::string& run) {
  const FlowFile file = FindFlowFile(options.path);
  Store store(file.folder, Store::Access::kRead, {}, {}, SourceCheckOf(options));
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

std::string ToJson(const RunRecord& run, bool with_nodes) {
  using Json = nlohmann::ordered_json;
  Json json = {{"run", run.id},
               {"environment", run.flow_id.environment},
               {"started", fmt::format("{:%FT%T}Z", fmt::gmtime(run.started / 1000))},
               {"milliseconds", run.milliseconds},
               {"status", run.status},
               {"summary", run.summary}};
  if (!run.undelivered.empty()) json["undelivered"] = run.undelivered;
  if (with_nodes) json["nodes"] = Json::array();
  for (const RunNodeRecord& node : run.nodes) {
    json["nodes"].emplace_back(Json::parse(node.report))["sql"] = node.sql;
  }
  return Dump(json);
}

Freed FreeUnusedResults(const FlowOptions& options, const Store::WaitNotice& on_wait) {
  const std::string folder = FindFlowFile(options.path).folder;
  MigrateDataFolder(folder);
  if (!HasUsedCluster(folder)) {
    Store store(folder, Store::Access::kWrite, on_wait);
    return CollectGarbage(store, on_wait);
  }
  OpenFlow open({.flow = options,
                 .access = Store::Access::kWrite,
                 .on_wait = on_wait,
                 .despite_errors = true});
  const std::set<std::string> connections = open.clusters().Used(open.last());
  Freed freed = CollectGarbage(open.store(), on_wait);
  for (const std::string& connection : connections)
    freed.tables += open.clusters().Sweep(connection);
  return freed;
}

}  // namespace weir
