#include "editor/node_log.h"

#include "commands/compiled_sql.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "graph/graph.h"

namespace weir {
namespace {

bool SameFindings(const NodeReport& a, const NodeReport& b) {
  const auto findings = [](const NodeReport& report) {
    return EncodeReport(
        NodeReport{.outputs = report.outputs, .tests = report.tests, .messages = report.messages});
  };
  return findings(a) == findings(b);
}

// A failure or a hold is over once the node is valid, or a later run has not met it again.
bool IsOver(FlowSession& session, size_t node, const Freshness& known, const RunRecord& attempt) {
  const NodeStatus status = attempt.nodes[0].report.status;
  if (status == NodeStatus::kBlocked) return HasLaterRun(session.services.store(), attempt);
  return status == NodeStatus::kFailed && StandingErrors(session, node).empty() &&
         (known.state == Freshness::State::kValid ||
          HasLaterRun(session.services.store(), attempt));
}

// Whether the record is about another result than the one that the node has.
bool IsOfOtherResult(const Node& node, const Freshness& known, const RunNodeRecord& record,
                     const NodeReport& kept) {
  const NodeReport& report = record.report;
  // An export is never reused, and its delivery adds to its messages.
  if (report.status == NodeStatus::kFailed || node.code.exported) return false;
  return !SameFindings(report, kept) ||
         (known.state == Freshness::State::kValid && record.sql != CompiledSql(node));
}

std::optional<std::string> ExportedFile(const Flow& flow, const RunNodeRecord& record) {
  const std::string& path = record.report.exported;
  if (!path.starts_with(ExportFolder(flow.environment) + "/")) return std::nullopt;
  std::string full = JoinPath(flow.file.folder, path);
  const std::optional<FileStatus> status = StatFile(full);
  return status && !status->is_folder ? std::optional(std::move(full)) : std::nullopt;
}

}  // namespace

NodeLog ReadNodeLog(WorkerPool& pool, const FlowOptions& options, const std::string& node) {
  FlowSession session({.flow = options, .pool = &pool});
  const std::vector<Node>& nodes = session.preparer.nodes();
  NodeLog log{.run = FindLastAttempt(session.services.store(), session.services.flow_id(), node)};
  const std::optional<RunRecord> success =
      FindLastSuccess(session.services.store(), session.services.flow_id(), node);
  const auto index = static_cast<size_t>(std::ranges::find(nodes, node, &Node::id) - nodes.begin());
  if (index < nodes.size() && session.services.last()[index] && !session.flow.extract) {
    const Freshness known = Assess(session, Only(session.flow, index), Volatile::kValid)[index];
    NodeReport kept = ReportOfReuse(session.services.last()[index].value());
    kept.id = node;
    if (log.run && IsOver(session, index, known, *log.run)) log.run = success;
    if (!log.run || IsOfOtherResult(nodes[index], known, log.run->nodes[0], kept)) {
      const bool is_valid = known.state == Freshness::State::kValid;
      return {.reused = RunNodeRecord{kept, is_valid ? CompiledSql(nodes[index]) : ""}};
    }
  }
  if (!log.run) return log;
  log.run->nodes[0].report.id = node;  // It may have had another in that run.
  if (success) log.exported = ExportedFile(session.flow, success->nodes[0]);
  return log;
}

}  // namespace weir
