#include "editor/node_log.h"

#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "commands/inspect.h"
#include "graph/graph.h"

namespace weir {
namespace {

NodeReport ReportOfResult(const Result& result, const std::string& id) {
  NodeReport checked = result.checks.empty() ? NodeReport() : NodeReportFromJson(result.checks);
  NodeReport report{.id = id,
                    .status = NodeStatus::kCached,
                    .tests = std::move(checked.tests),
                    .messages = std::move(checked.messages)};
  for (const Output& output : result.outputs) {
    report.outputs.push_back(
        {output.name, result.IsFused() ? std::nullopt : std::optional(output.rows)});
  }
  return report;
}

bool SameFindings(const NodeReport& a, const NodeReport& b) {
  const auto findings = [](const NodeReport& report) {
    return ToJson(
        NodeReport{.outputs = report.outputs, .tests = report.tests, .messages = report.messages});
  };
  return findings(a) == findings(b);
}

// A failure or a hold is over once the node is valid, or a later run has not met it again.
bool IsOver(OpenFlow& open, size_t node, const Freshness& known, const RunRecord& attempt) {
  const NodeStatus status = NodeReportFromJson(attempt.nodes[0].report).status;
  if (status == NodeStatus::kBlocked) return HasLaterRun(open.store(), attempt);
  return status == NodeStatus::kFailed && StandingErrors(open, node).empty() &&
         (known.state == Freshness::State::kValid || HasLaterRun(open.store(), attempt));
}

// Whether the record is about another result than the one that the node has.
bool IsOfOtherResult(const Node& node, const Freshness& known, const RunNodeRecord& record,
                     const NodeReport& kept) {
  const NodeReport report = NodeReportFromJson(record.report);
  // An export is never reused, and its delivery adds to its messages.
  if (report.status == NodeStatus::kFailed || node.code.exported) return false;
  return !SameFindings(report, kept) ||
         (known.state == Freshness::State::kValid && record.sql != CompiledSql(node));
}

std::optional<std::string> ExportedFile(const Flow& flow, const RunNodeRecord& record) {
  const std::string path = NodeReportFromJson(record.report).exported;
  if (!path.starts_with(ExportFolder(flow.environment) + "/")) return std::nullopt;
  std::string full = JoinPath(flow.file.folder, path);
  const std::optional<FileStatus> status = StatFile(full);
  return status && !status->is_folder ? std::optional(std::move(full)) : std::nullopt;
}

// The node may have had another id in that run.
std::string ReportUnder(const std::string& id, const std::string& report) {
  nlohmann::ordered_json json = nlohmann::ordered_json::parse(report);
  json["id"] = id;
  return Dump(json);
}

}  // namespace

NodeLog ReadNodeLog(WorkerPool& pool, const FlowOptions& options, const std::string& node) {
  OpenFlow open({.flow = options, .pool = &pool});
  const std::vector<Node>& nodes = open.flow().nodes;
  NodeLog log{.run = FindLastAttempt(open.store(), open.flow_id(), node)};
  const std::optional<RunRecord> success = FindLastSuccess(open.store(), open.flow_id(), node);
  const auto index = static_cast<size_t>(std::ranges::find(nodes, node, &Node::id) - nodes.begin());
  if (index < nodes.size() && open.last()[index] && !open.flow().extract) {
    const Freshness known = Assess(open, Only(open.flow(), index), Volatile::kValid)[index];
    const NodeReport kept = ReportOfResult(open.last()[index].value(), node);
    if (log.run && IsOver(open, index, known, *log.run)) log.run = success;
    if (!log.run || IsOfOtherResult(nodes[index], known, log.run->nodes[0], kept)) {
      const bool is_valid = known.state == Freshness::State::kValid;
      return {.reused = RunNodeRecord{ToJson(kept), is_valid ? CompiledSql(nodes[index]) : ""}};
    }
  }
  if (!log.run) return log;
  RunNodeRecord& record = log.run->nodes[0];
  record.report = ReportUnder(node, record.report);
  if (success) log.exported = ExportedFile(open.flow(), success->nodes[0]);
  return log;
}

}  // namespace weir
