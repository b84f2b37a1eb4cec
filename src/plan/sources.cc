#include "plan/sources.h"

#include "base/text.h"

namespace weir::plan {

std::vector<graph::SourceSet> SourcesOfNodes(const graph::Flow& flow,
                                             std::span<const graph::Node> nodes,
                                             std::vector<graph::SourceSet> sources) {
  for (const size_t node : flow.order) {
    sources[node].merge(flow.host->SourcesOf(nodes[node]));
    for (const size_t parent : nodes[node].parents)
      sources[node].insert(sources[parent].begin(), sources[parent].end());
  }
  return sources;
}

graph::SourceSet SourcesOfFlow(const graph::Flow& flow, std::span<const graph::Node> nodes) {
  graph::SourceSet sources;
  for (const graph::Node& node : nodes) sources.merge(flow.host->SourcesOf(node));
  if (flow.publication) sources.merge(flow.host->SourcesOfConnection(flow.publication->connection));
  return sources;
}

std::string WriteSources(const graph::SourceSet& sources) {
  return Join({sources.begin(), sources.end()}, " ");
}

graph::SourceSet ReadSources(const std::string& text) {
  const std::vector<std::string> ids = Split(text, ' ');
  graph::SourceSet sources(ids.begin(), ids.end());
  sources.erase("");
  return sources;
}

}  // namespace weir::plan
