#include "commands/run_record.h"

#include "commands/compiled_sql.h"
#include "plan/sources.h"

namespace weir::commands {

store::RunRecord RunRecorder::Record(const exec::RunReport& report,
                                     const store::FlowId& flow_id) const {
  return {.id = report.id,
          .flow_id = flow_id,
          .started = started_,
          .milliseconds = Milliseconds(),
          .outcome = report.Outcome(),
          .summary = report.Summary()};
}

store::RunRecord RunRecorder::Record(const exec::RunReport& report, const store::FlowId& flow_id,
                                     const exec::NodePreparer& preparer,
                                     const std::vector<size_t>& nodes) const {
  const graph::Flow& flow = preparer.checked().flow();
  store::RunRecord record = Record(report, flow_id);
  const std::vector<graph::SourceSet> sources = plan::SourcesOfNodes(flow, preparer.nodes());
  for (size_t i = 0; i < nodes.size(); ++i) {
    const store::NodeReport& outcome = report.nodes[i];
    const graph::Node& node = preparer.nodes()[nodes[i]];
    if (outcome.status == store::NodeStatus::kBlocked && outcome.messages.empty()) {
      record.nodes.push_back({outcome});
    } else if (outcome.status != store::NodeStatus::kCached) {
      record.nodes.push_back(
          {outcome, CompiledSql(node), node.id, plan::WriteSources(sources[nodes[i]])});
    }
  }
  record.sources = plan::WriteSources(plan::SourcesOfFlow(flow, preparer.nodes()));
  return record;
}

}  // namespace weir::commands
