#include "commands/report_json.h"

#include <fmt/chrono.h>

#include <nlohmann/json.hpp>

#include "base/json_text.h"

namespace weir::commands {
namespace {

using Json = nlohmann::ordered_json;

Json Write(const Diagnostic& problem) {
  Json json = {{"code", problem.code},       {"severity", weir::NameOf(problem.severity)},
               {"message", problem.message}, {"file", problem.file},
               {"line", problem.line},       {"column", problem.column}};
  if (!problem.hint.empty()) json["hint"] = problem.hint;
  return json;
}

Json Write(const store::TestReport& test) {
  Json json = {{"name", test.name},
               {"severity", weir::NameOf(test.severity)},
               {"failing_rows", OrNull(test.failing_rows)}};
  for (const Row& row : test.sample.rows)
    json["sample"].push_back(RowAsObject(test.sample.columns, row));
  return json;
}

Json Write(const store::OutputReport& output) {
  return {{"name", output.name}, {"rows", OrNull(output.rows)}};
}

Json Write(const Message& message) {
  return {{"level", weir::NameOf(message.level)}, {"message", message.text}};
}

Json Write(const exec::Drift& drift) {
  Json json = {{"table", drift.table}, {"column", drift.column}, {"change", drift.change()}};
  if (!drift.before.empty()) json["from"] = drift.before;
  if (!drift.now.empty()) json["to"] = drift.now;
  return json;
}

Json Write(const store::NodeReport& node);

template <class T>
Json Write(const std::vector<T>& items) {
  Json json = Json::array();
  for (const T& item : items) json.push_back(Write(item));
  return json;
}

Json Write(const store::NodeReport& node) {
  Json json = {{"id", node.id},
               {"status", store::NameOf(node.status)},
               {"outputs", Write(node.outputs)},
               {"tests", Write(node.tests)},
               {"messages", Write(node.messages)},
               {"milliseconds", node.milliseconds}};
  if (!node.effort.IsEmpty()) json["computed"] = node.effort.Text();
  if (!node.exported.empty()) json["exported"] = node.exported;
  if (!node.errors.empty()) {
    json["error"] = Write(node.errors.front());
    json["errors"] = Write(node.errors);
  }
  return json;
}

}  // namespace

std::string ToJson(const store::NodeReport& node) {
  return Dump(Write(node));
}

std::string ToJson(const exec::RunReport& run) {
  Json json = {{"status", run.Succeeded() ? "ok" : "failed"},
               {"nodes", Write(run.nodes)},
               {"problems", Write(run.problems)},
               {"milliseconds", run.milliseconds}};
  if (run.drift) json["drift"] = Write(*run.drift);
  if (run.id != 0) json["run"] = run.id;
  if (run.interrupted) json["interrupted"] = true;
  if (!run.published.empty()) json["published"] = run.published;
  if (!run.copied.empty()) json["copied"] = run.copied;
  if (!run.finished.empty()) json["finished"] = run.finished;
  return Dump(json);
}

std::string ToJson(const std::vector<Diagnostic>& problems) {
  return Dump(Write(problems));
}

std::string ToJson(const store::RunRecord& run, bool with_nodes) {
  Json json = {{"run", run.id},
               {"environment", run.flow_id.environment},
               {"started", fmt::format("{:%FT%T}Z", fmt::gmtime(run.started / 1000))},
               {"milliseconds", run.milliseconds},
               {"status", store::NameOf(run.outcome)},
               {"summary", run.summary}};
  if (!run.undelivered.empty()) json["undelivered"] = run.undelivered;
  if (with_nodes) json["nodes"] = Json::array();
  for (const store::RunNodeRecord& node : run.nodes) {
    json["nodes"].emplace_back(Write(node.report))["sql"] = node.sql;
  }
  return Dump(json);
}

}  // namespace weir::commands
