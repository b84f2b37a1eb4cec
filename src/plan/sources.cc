#include "plan/sources.h"

#include "base/text.h"
#include "graph/graph.h"

namespace weir {
namespace {

void AddConnectionSource(const Tenancy& tenancy, const std::string& name, SourceSet& sources) {
  if (name.empty()) return;
  const auto item = tenancy.connection_items.find(name);
  sources.insert(item != tenancy.connection_items.end() ? item->second : tenancy.user);
}

}  // namespace

SourceSet OwnSources(const Flow& flow, const Node& node) {
  SourceSet sources;
  if (!flow.tenancy) return sources;
  const Tenancy& tenancy = *flow.tenancy;
  // The error for one that was not found may suggest any name that the user sees.
  for (const auto& [name, table] : node.datasources)
    sources.insert(table.item.empty() ? tenancy.user : table.item);
  for (const Binding& binding : node.code.bindings)
    AddConnectionSource(tenancy, binding.connection, sources);
  for (const DatabaseRead& read : node.code.reads)
    AddConnectionSource(tenancy, read.connection, sources);
  if (node.code.exported) AddConnectionSource(tenancy, node.code.exported->connection, sources);
  AddConnectionSource(tenancy, node.engine, sources);
  return sources;
}

std::vector<SourceSet> SourcesOfNodes(const Flow& flow) {
  std::vector<SourceSet> sources(flow.nodes.size());
  for (const size_t node : flow.order) {
    sources[node] = OwnSources(flow, flow.nodes[node]);
    for (const size_t parent : flow.nodes[node].parents)
      sources[node].insert(sources[parent].begin(), sources[parent].end());
  }
  return sources;
}

SourceSet SourcesOfFlow(const Flow& flow) {
  SourceSet sources;
  for (const Node& node : flow.nodes) sources.merge(OwnSources(flow, node));
  if (flow.tenancy && flow.publication)
    AddConnectionSource(*flow.tenancy, flow.publication->connection, sources);
  return sources;
}

std::string WriteSources(const SourceSet& sources) {
  return Join({sources.begin(), sources.end()}, " ");
}

SourceSet ReadSources(const std::string& text) {
  const std::vector<std::string> ids = Split(text, ' ');
  SourceSet sources(ids.begin(), ids.end());
  sources.erase("");
  return sources;
}

std::vector<OutputRef> DatasourceOutputs(const Flow& flow) {
  std::vector<OutputRef> outputs;
  if (!flow.tenancy) return outputs;
  const NodeIndex index(flow);
  for (const std::string& name : flow.tenancy->published_outputs) {
    Problems unused;
    if (const std::optional<OutputRef> output = index.FindOutput(Value::Text(name), unused))
      outputs.push_back(*output);
  }
  return outputs;
}

}  // namespace weir
