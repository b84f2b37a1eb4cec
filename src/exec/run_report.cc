#include "exec/run_report.h"

#include <array>
#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"

namespace weir {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 5> kStatusNames = {"ran", "fused", "cached", "failed",
                                                          "blocked"};

template <class T>
Json OrNull(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

template <class T>
std::optional<T> Optional(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<T>());
}

Json Write(const Diagnostic& problem) {
  Json json = {{"code", problem.code},       {"severity", NameOf(problem.severity)},
               {"message", problem.message}, {"file", problem.file},
               {"line", problem.line},       {"column", problem.column}};
  if (!problem.hint.empty()) json["hint"] = problem.hint;
  return json;
}

Json Write(const TestReport& test) {
  Json json = {{"name", test.name},
               {"severity", NameOf(test.severity)},
               {"failing_rows", OrNull(test.failing_rows)}};
  for (const Row& row : test.sample.rows) {
    Json& object = json["sample"].emplace_back();
    for (size_t i = 0; i < row.size(); ++i) object[test.sample.columns[i].name] = OrNull(row[i]);
  }
  return json;
}

Json Write(const OutputReport& output) {
  return {{"name", output.name}, {"rows", OrNull(output.rows)}};
}

Json Write(const Message& message) {
  return {{"level", message.level}, {"message", message.text}};
}

Json Write(const Drift& drift) {
  Json json = {{"table", drift.table}, {"column", drift.column}, {"change", drift.change()}};
  if (!drift.before.empty()) json["from"] = drift.before;
  if (!drift.now.empty()) json["to"] = drift.now;
  return json;
}

Json Write(const NodeReport& node);

template <class T>
Json Write(const std::vector<T>& items) {
  Json json = Json::array();
  for (const T& item : items) json.push_back(Write(item));
  return json;
}

Json Write(const NodeReport& node) {
  Json json = {{"id", node.id},
               {"status", NameOf(node.status)},
               {"outputs", Write(node.outputs)},
               {"tests", Write(node.tests)},
               {"messages", Write(node.messages)},
               {"milliseconds", node.milliseconds}};
  if (!node.exported.empty()) json["exported"] = node.exported;
  if (!node.errors.empty()) {
    json["error"] = Write(node.errors.front());
    json["errors"] = Write(node.errors);
  }
  return json;
}

TestReport ReadTest(const Json& json) {
  TestReport test{json.at("name"),
                  json.at("severity") == "error" ? Severity::kError : Severity::kWarning,
                  Optional<uint64_t>(json.at("failing_rows"))};
  for (const Json& object : json.value("sample", Json::array())) {
    Row& row = test.sample.rows.emplace_back();
    for (const auto& [name, value] : object.items()) {
      if (test.sample.rows.size() == 1) test.sample.columns.push_back({name, ""});
      row.push_back(Optional<std::string>(value));
    }
  }
  return test;
}

}  // namespace

std::string_view NameOf(NodeStatus status) {
  return kStatusNames.at(static_cast<size_t>(status));
}

std::string_view NameOf(Severity severity) {
  return severity == Severity::kError ? "error" : "warning";
}

void RunReport::Add(const Error& error) {
  interrupted |= error.kind() == Error::Kind::kInterrupted;
  problems.insert(problems.end(), error.diagnostics().begin(), error.diagnostics().end());
}

bool RunReport::Succeeded() const {
  return !interrupted && std::ranges::count(nodes, NodeStatus::kFailed, &NodeReport::status) == 0 &&
         std::ranges::count(problems, Severity::kError, &Diagnostic::severity) == 0;
}

std::string RunReport::Summary() const {
  std::vector<std::string> parts;
  for (size_t status = 0; status < kStatusNames.size(); ++status) {
    const auto count =
        std::ranges::count(nodes, static_cast<NodeStatus>(status), &NodeReport::status);
    if (count > 0)
      parts.push_back(std::to_string(count) + " " + std::string(kStatusNames.at(status)));
  }
  return parts.empty() ? "no nodes" : Join(parts, ", ");
}

std::string ToJson(const NodeReport& node) {
  return Dump(Write(node));
}

std::string ToJson(const RunReport& run) {
  Json json = {{"status", run.Succeeded() ? "ok" : "failed"},
               {"nodes", Write(run.nodes)},
               {"problems", Write(run.problems)},
               {"milliseconds", run.milliseconds}};
  if (run.drift) json["drift"] = Write(*run.drift);
  if (run.id != 0) json["run"] = run.id;
  if (run.interrupted) json["interrupted"] = true;
  if (!run.published.empty()) json["published"] = run.published;
  if (!run.finished.empty()) json["finished"] = run.finished;
  return Dump(json);
}

std::string ToJson(const std::vector<Diagnostic>& problems) {
  return Dump(Write(problems));
}

std::string WithParts(const std::string& report, const std::string& parts) {
  Json json = Json::parse(report);
  json["parts"] = Json::parse(parts);
  return json.dump();
}

std::string PartsIn(const std::string& report) {
  return Json::parse(report).at("parts").dump();
}

NodeReport NodeReportFromJson(const std::string& json) {
  const Json stored = Json::parse(json);
  const auto* status = std::ranges::find(kStatusNames, stored.at("status").get<std::string>());
  NodeReport node{.id = stored.at("id"),
                  .status = static_cast<NodeStatus>(status - kStatusNames.begin()),
                  .exported = stored.value("exported", ""),
                  .milliseconds = stored.at("milliseconds")};
  for (const Json& output : stored.at("outputs")) {
    node.outputs.push_back({output.at("name"), Optional<int64_t>(output.at("rows"))});
  }
  for (const Json& test : stored.at("tests")) node.tests.push_back(ReadTest(test));
  for (const Json& message : stored.at("messages")) {
    node.messages.push_back({message.at("level"), message.at("message")});
  }
  for (const Json& error : stored.value("errors", Json::array())) {
    node.errors.push_back({.code = error.at("code"),
                           .message = error.at("message"),
                           .hint = error.value("hint", ""),
                           .file = error.at("file"),
                           .line = error.at("line"),
                           .column = error.at("column")});
  }
  return node;
}

}  // namespace weir
