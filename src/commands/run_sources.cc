#include "commands/run_sources.h"

#include <map>

#include "plan/sources.h"

namespace weir {

void NoteSources(const Flow& flow, RunRecord& run) {
  if (!flow.tenancy) return;
  const std::vector<SourceSet> sources = SourcesOfNodes(flow);
  std::map<std::string, std::string> by_id;
  for (size_t i = 0; i < sources.size(); ++i) by_id[flow.nodes[i].id] = WriteSources(sources[i]);
  for (RunNodeRecord& node : run.nodes) node.sources = by_id[node.node];
  run.sources = WriteSources(SourcesOfFlow(flow));
}

}  // namespace weir
