#include "load/load_flow.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/files.h"
#include "graph/flow_macros.h"
#include "graph/graph.h"
#include "graph/variable_declarations.h"
#include "load/extract/extract.h"
#include "load/folder/found_nodes.h"
#include "load/yaml/flow_file.h"
#include "load/yaml/node_entries.h"

namespace weir::load {

namespace {

std::vector<graph::NodeSpec> ReadSpecs(const graph::FlowOptions& options, graph::Flow& flow,
                                       graph::Library& library, Problems& problems) {
  std::optional<FlowDocument> document = FlowDocument{.discovers = true};
  if (flow.sources.Has(flow.file.folder, flow.file.name)) {
    const SourceFile* file = flow.sources.Read(flow.file.folder, flow.file.name, {}, problems);
    if (file == nullptr) return {};
    if (ExtensionOf(flow.file.name) == "toml") return ReadExtract(*file, options, flow, problems);
    document = ReadFlowFile(*file, options, flow, problems);
    if (!document) return {};
  } else {
    graph::DeclareVariables({}, options.parameters, flow, problems);
    flow.interpreters = flow.host->ChooseInterpreters({});
  }
  if (document->discovers) flow.found = FindNodeFiles(flow);
  graph::ReadMacros(flow, problems);
  std::vector<graph::NodeSpec> specs =
      ReadNodes(document->entries, document->is_pipeline, flow, library, problems);
  if (flow.found) AddFoundNodes(flow, library, specs, problems);
  return specs;
}

}  // namespace

bool HasFlow(const std::string& path) {
  const std::optional<FileStatus> status = StatFile(path);
  return status ? !status->is_folder
                : NameOf(path) == graph::kDefaultFlow && HasCodeFolder(FolderOf(path));
}

graph::FlowFile FindFlowFile(const std::string& path) {
  const std::optional<FileStatus> status = StatFile(path);
  if (!status && !HasFlow(path))
    throw Error::Refused(fmt::format("there is no flow at '{}'", path));
  if (!status || !status->is_folder)
    return {std::filesystem::canonical(FolderOf(path)), NameOf(path)};
  const std::string folder = std::filesystem::canonical(path);
  for (const char* name : {graph::kDefaultFlow, "pipeline.dag.yaml", graph::kDefaultExtract}) {
    if (StatFile(JoinPath(folder, name))) return {folder, name};
  }
  if (HasCodeFolder(folder)) return {folder, graph::kDefaultFlow};
  throw Error::Refused(fmt::format("there is no flow.yaml in {}, and no nodes/ or models/", folder),
                       "name a flow with -f, or start one with 'weir init'");
}

graph::Flow LoadFlow(const graph::FlowOptions& options, Problems& problems,
                     const FactsSource& facts) {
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
  flow.home = options.home.empty() ? flow.file.folder : options.home;
  flow.connections = graph::Connections(flow.home, flow.environment, flow.host);
  graph::Library library(flow, problems);
  std::vector<graph::NodeSpec> specs = ReadSpecs(options, flow, library, problems);
  flow.nodes.reserve(specs.size());
  for (graph::NodeSpec& spec : specs) graph::AddNode(std::move(spec), flow, problems);
  InferWires(flow, library, facts, problems);
  graph::ConnectNodes(flow, problems);
  if (flow.publication && flow.publication->connection.empty())
    flow.publication->path =
        flow.host->PlacePublishedFile(flow.publication->path, flow.environment);
  return flow;
}

}  // namespace weir::load
