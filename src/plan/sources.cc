#include "plan/sources.h"

#include "base/text.h"

namespace weir {

std::vector<SourceSet> SourcesOfNodes(const Flow& flow, std::span<const Node> nodes) {
  std::vector<SourceSet> sources(nodes.size());
  for (const size_t node : flow.order) {
    sources[node] = flow.host->SourcesOf(nodes[node]);
    for (const size_t parent : nodes[node].parents)
      sources[node].insert(sources[parent].begin(), sources[parent].end());
  }
  return sources;
}

SourceSet SourcesOfFlow(const Flow& flow, std::span<const Node> nodes) {
  SourceSet sources;
  for (const Node& node : nodes) sources.merge(flow.host->SourcesOf(node));
  if (flow.publication) sources.merge(flow.host->SourcesOfConnection(flow.publication->connection));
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

}  // namespace weir
