#include "commands/run_record.h"

#include "commands/compiled_sql.h"
#include "plan/sources.h"

namespace weir {

RunRecord RunRecorder::Record(const RunReport& report, const FlowId& flow_id) const {
  return {.id = report.id,
          .flow_id = flow_id,
          .started = started_,
          .milliseconds = Milliseconds(),
          .outcome = report.Outcome(),
          .summary = report.Summary()};
}

RunRecord RunRecorder::Record(const RunReport& report, const FlowId& flow_id,
                              const NodePreparer& preparer,
                              const std::vector<size_t>& nodes) const {
  const Flow& flow = preparer.checked().flow();
  RunRecord record = Record(report, flow_id);
  const std::vector<SourceSet> sources = SourcesOfNodes(flow, preparer.nodes());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const NodeReport& outcome = report.nodes[i];
    const Node& node = preparer.nodes()[nodes[i]];
    if (outcome.status == NodeStatus::kBlocked && outcome.messages.empty()) {
      record.nodes.push_back({outcome});
    } else if (outcome.status != NodeStatus::kCached) {
      record.nodes.push_back(
          {outcome, CompiledSql(node), node.id, WriteSources(sources[nodes[i]])});
    }
  }
  record.sources = WriteSources(SourcesOfFlow(flow, preparer.nodes()));
  return record;
}

}  // namespace weir
