#include "load/load_flow.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/files.h"
#include "graph/graph.h"
#include "load/extract/extract.h"
#include "load/yaml/flow_file.h"

namespace weir::load {

graph::FlowFile FindFlowFile(const std::string& path) {
  const std::optional<FileStatus> status = StatFile(path);
  if (!status) throw Error::Refused(fmt::format("there is no flow at '{}'", path));
  if (!status->is_folder) return {std::filesystem::canonical(FolderOf(path)), NameOf(path)};
  const std::string folder = std::filesystem::canonical(path);
  for (const char* name : {"flow.yaml", "pipeline.dag.yaml", graph::kDefaultExtract}) {
    if (StatFile(JoinPath(folder, name))) return {folder, name};
  }
  throw Error::Refused(fmt::format("there is no flow.yaml in {}", folder),
                       "name a flow with -f, or start one with 'weir init'");
}

graph::Flow LoadFlow(const graph::FlowOptions& options, Problems& problems) {
  if (!graph::IsId(options.environment)) {
    throw Error::Refused(fmt::format("'{}' cannot name an environment", options.environment),
                         "use letters, digits, underscores and hyphens");
  }
  graph::Flow flow;
  flow.file = FindFlowFile(options.path);
  flow.host = options.host;
  flow.sources = Sources(options.unsaved, flow.host->KeepsFlowInFolder());
  flow.environment = options.environment;
  flow.resources = flow.file.folder;
  flow.connections = graph::Connections(flow.file.folder, flow.environment, flow.host);
  const SourceFile* file = flow.sources.Read(flow.file.folder, flow.file.name, {}, problems);
  if (file == nullptr) return flow;
  const auto read = ExtensionOf(flow.file.name) == "toml" ? ReadExtract : ReadFlowFile;
  graph::BuildGraph(read(*file, options, flow, problems), flow, problems);
  if (flow.publication && flow.publication->connection.empty())
    flow.publication->path =
        flow.host->PlacePublishedFile(flow.publication->path, flow.environment);
  return flow;
}

}  // namespace weir::load
