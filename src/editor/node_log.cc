#include "editor/node_log.h"

#include "commands/compiled_sql.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "graph/graph.h"

namespace weir::editor {
namespace {

bool SameFindings(const store::NodeReport& a, const store::NodeReport& b) {
  const auto findings = [](const store::NodeReport& report) {
    return store::EncodeReport(store::NodeReport{
        .outputs = report.outputs, .tests = report.tests, .messages = report.messages});
  };
  return findings(a) == findings(b);
}

// A failure or a hold is over once the node is valid, or a later run has not met it again.
bool IsOver(commands::FlowSession& session, size_t node, const commands::Freshness& known,
            const store::RunRecord& attempt) {
  const store::NodeStatus status = attempt.nodes[0].report.status;
  if (status == store::NodeStatus::kBlocked)
    return store::HasLaterRun(session.services.store(), attempt);
  return status == store::NodeStatus::kFailed && commands::StandingErrors(session, node).empty() &&
         (known.state == commands::Freshness::State::kValid ||
          store::HasLaterRun(session.services.store(), attempt));
}

// Whether the record is about another result than the one that the node has.
bool IsOfOtherResult(const graph::Node& node, const commands::Freshness& known,
                     const store::RunNodeRecord& record, const store::NodeReport& kept) {
  const store::NodeReport& report = record.report;
  // An export is never reused, and its delivery adds to its messages.
  if (report.status == store::NodeStatus::kFailed || node.code.exported) return false;
  // What a table's node says is of its batch, and so is not kept with its result.
  if (node.table) {
    return report.status != store::NodeStatus::kBlocked &&
           (report.outputs.empty() || report.outputs[0].rows != kept.outputs.at(0).rows);
  }
  return !SameFindings(report, kept) || (known.state == commands::Freshness::State::kValid &&
                                         record.sql != commands::CompiledSql(node));
}

std::optional<std::string> ExportedFile(const graph::Flow& flow,
                                        const store::RunNodeRecord& record) {
  const std::string& path = record.report.exported;
  if (!path.starts_with(graph::ExportFolder(flow.environment) + "/")) return std::nullopt;
  std::string full = JoinPath(flow.file.folder, path);
  const std::optional<FileStatus> status = StatFile(full);
  return status && !status->is_folder ? std::optional(std::move(full)) : std::nullopt;
}

}  // namespace

NodeLog ReadNodeLog(exec::WorkerPool& pool, const graph::FlowOptions& options,
                    const std::string& node) {
  commands::FlowSession session({.flow = options, .pool = &pool});
  const std::vector<graph::Node>& nodes = session.preparer.nodes();
  NodeLog log{
      .run = store::FindLastAttempt(session.services.store(), session.services.flow_id(), node)};
  const std::optional<store::RunRecord> success =
      store::FindLastSuccess(session.services.store(), session.services.flow_id(), node);
  const auto index =
      static_cast<size_t>(std::ranges::find(nodes, node, &graph::Node::id) - nodes.begin());
  if (index < nodes.size() && session.services.last()[index] && !session.flow.extract) {
    const commands::Freshness known = commands::Assess(session, graph::Only(session.flow, index),
                                                       commands::Volatile::kValid)[index];
    store::NodeReport kept = store::ReportOfReuse(session.services.last()[index].value());
    kept.id = node;
    if (log.run && IsOver(session, index, known, *log.run)) log.run = success;
    if (!log.run || IsOfOtherResult(nodes[index], known, log.run->nodes[0], kept)) {
      const bool is_valid = known.state == commands::Freshness::State::kValid;
      return {.reused =
                  store::RunNodeRecord{kept, is_valid ? commands::CompiledSql(nodes[index]) : ""}};
    }
  }
  if (!log.run) return log;
  log.run->nodes[0].report.id = node;  // It may have had another in that run.
  if (success) log.exported = ExportedFile(session.flow, success->nodes[0]);
  return log;
}

}  // namespace weir::editor
