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

store::RunRecord RunRecorder::Record(const exec::RunReport& report, FlowSession& session,
                                     const std::vector<size_t>& nodes) const {
  const graph::Flow& flow = session.flow;
  const exec::NodePreparer& preparer = session.preparer;
  store::RunRecord record = Record(report, session.services.flow_id());
  // A table may have rows from sources that its node no longer reads.
  std::vector<graph::SourceSet> sources(flow.nodes.size());
  graph::SourceSet all = plan::SourcesOfFlow(flow, preparer.nodes());
  for (size_t i = 0; i < sources.size(); ++i) {
    const std::optional<store::Result>& last = session.services.last()[i];
    if (flow.nodes[i].table && last) sources[i] = plan::ReadSources(last->sources);
    all.insert(sources[i].begin(), sources[i].end());
  }
  sources = plan::SourcesOfNodes(flow, preparer.nodes(), std::move(sources));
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
  record.sources = plan::WriteSources(all);
  return record;
}

}  // namespace weir::commands
