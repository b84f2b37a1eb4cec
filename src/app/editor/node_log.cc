#include "app/editor/node_log.h"

#include <nlohmann/json.hpp>

#include "app/inspect.h"
#include "base/json_text.h"
#include "project/graph.h"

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

// Whether the node's last attempt says what is so of it now.
bool StillHolds(OpenFlow& open, size_t node, const Freshness& known, const RunNodeRecord& record,
                const NodeReport& kept) {
  const NodeReport attempt = NodeReportFromJson(record.report);
  const bool is_valid = known.state == Freshness::State::kValid;
  if (attempt.status == NodeStatus::kFailed)
    return !is_valid || !StandingErrors(open, node).empty();
  // An export is never reused, and its delivery adds to its messages.
  if (open.flow().nodes[node].code.exported) return true;
  return SameFindings(attempt, kept) &&
         (!is_valid || record.sql == CompiledSql(open.flow().nodes[node]));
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

NodeLog ReadNodeLog(Warm& warm, const FlowOptions& options, const std::string& node) {
  OpenFlow open({.flow = options, .warm = &warm});
  const std::vector<Node>& nodes = open.flow().nodes;
  NodeLog log{.run = FindLastAttempt(open.store(), open.track(), node)};
  const auto index = static_cast<size_t>(std::ranges::find(nodes, node, &Node::id) - nodes.begin());
  if (index < nodes.size() && open.last()[index] && !open.flow().extract) {
    const Freshness known = Assess(open, Only(open.flow(), index), Volatile::kValid)[index];
    const NodeReport kept = ReportOfResult(open.last()[index].value(), node);
    if (!log.run || !StillHolds(open, index, known, log.run->nodes[0], kept)) {
      const bool is_valid = known.state == Freshness::State::kValid;
      return {.reused = RunNodeRecord{ToJson(kept), is_valid ? CompiledSql(nodes[index]) : ""}};
    }
  }
  if (!log.run) return log;
  RunNodeRecord& record = log.run->nodes[0];
  record.report = ReportUnder(node, record.report);
  log.exported = ExportedFile(open.flow(), record);
  return log;
}

}  // namespace weir
