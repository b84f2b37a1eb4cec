#include "store/node_report.h"

#include <nlohmann/json.hpp>

#include "base/enum_names.h"
#include "base/json_text.h"

namespace weir::store {
namespace {

using Json = nlohmann::ordered_json;

constexpr std::array<std::string_view, 5> kNodeStatuses = {"ran", "fused", "cached", "failed",
                                                           "blocked"};

template <class T>
std::optional<T> OptionalIn(const Json& json) {
  return json.is_null() ? std::nullopt : std::optional(json.get<T>());
}

Severity SeverityIn(const Json& json) {
  return json.at("severity") == weir::NameOf(Severity::kError) ? Severity::kError
                                                               : Severity::kWarning;
}

void PutTest(const TestReport& test, Json& stored) {
  stored["name"] = test.name;
  stored["severity"] = weir::NameOf(test.severity);
  stored["failing_rows"] = OrNull(test.failing_rows);
  for (const Row& row : test.sample.rows)
    stored["sample"].push_back(RowAsObject(test.sample.columns, row));
}

TestReport TestIn(const Json& stored) {
  TestReport test{stored.at("name"), SeverityIn(stored),
                  OptionalIn<uint64_t>(stored.at("failing_rows"))};
  for (const Json& object : stored.value("sample", Json::array())) {
    Row& row = test.sample.rows.emplace_back();
    for (const auto& [name, value] : object.items()) {
      if (test.sample.rows.size() == 1) test.sample.columns.push_back({name, ""});
      row.push_back(OptionalIn<std::string>(value));
    }
  }
  return test;
}

Json WithFindings(const std::vector<TestReport>& tests, const std::vector<Message>& messages) {
  Json stored = {{"tests", Json::array()}, {"messages", Json::array()}};
  for (const TestReport& test : tests) PutTest(test, stored["tests"].emplace_back());
  for (const auto& [level, text] : messages)
    stored["messages"].push_back({{"level", weir::NameOf(level)}, {"message", text}});
  return stored;
}

Findings FindingsIn(const Json& stored) {
  Findings findings;
  for (const Json& test : stored.at("tests")) findings.tests.push_back(TestIn(test));
  for (const Json& message : stored.at("messages"))
    findings.messages.push_back(
        {FindNamed<MessageLevel>(kMessageLevels, message.at("level").get<std::string>()).value(),
         message.at("message")});
  return findings;
}

}  // namespace

std::string_view NameOf(NodeStatus status) {
  return NameIn(kNodeStatuses, status);
}

std::string EncodeReport(const NodeReport& report) {
  Json stored = WithFindings(report.tests, report.messages);
  stored["id"] = report.id;
  stored["status"] = NameOf(report.status);
  stored["milliseconds"] = report.milliseconds;
  if (!report.exported.empty()) stored["exported"] = report.exported;
  if (const Effort& effort = report.effort; !effort.IsEmpty()) {
    stored["effort"] = {{"computed", effort.computed},
                        {"total", effort.total},
                        {"partitions", effort.counts_partitions},
                        {"why_whole", effort.why_whole}};
  }
  for (const auto& [name, rows] : report.outputs)
    stored["outputs"].push_back({{"name", name}, {"rows", OrNull(rows)}});
  for (const Diagnostic& error : report.errors) {
    stored["errors"].push_back({{"code", error.code},
                                {"severity", weir::NameOf(error.severity)},
                                {"message", error.message},
                                {"hint", error.hint},
                                {"file", error.file},
                                {"line", error.line},
                                {"column", error.column}});
  }
  return Dump(stored);
}

NodeReport DecodeReport(const std::string& text) {
  const Json stored = Json::parse(text);
  Findings findings = FindingsIn(stored);
  NodeReport report{
      .id = stored.at("id"),
      .status =
          FindNamed<NodeStatus>(kNodeStatuses, stored.at("status").get<std::string>()).value(),
      .tests = std::move(findings.tests),
      .messages = std::move(findings.messages),
      .exported = stored.value("exported", ""),
      .milliseconds = stored.at("milliseconds")};
  if (const auto effort = stored.find("effort"); effort != stored.end()) {
    report.effort = {effort->at("computed"), effort->at("total"), effort->at("partitions"),
                     effort->at("why_whole")};
  }
  for (const Json& output : stored.value("outputs", Json::array()))
    report.outputs.push_back({output.at("name"), OptionalIn<int64_t>(output.at("rows"))});
  for (const Json& error : stored.value("errors", Json::array())) {
    report.errors.push_back({.code = error.at("code"),
                             .severity = SeverityIn(error),
                             .message = error.at("message"),
                             .hint = error.value("hint", ""),
                             .file = error.at("file"),
                             .line = error.at("line"),
                             .column = error.at("column")});
  }
  return report;
}

std::string EncodeFindings(const Findings& findings) {
  if (findings.tests.empty() && findings.messages.empty()) return {};
  return Dump(WithFindings(findings.tests, findings.messages));
}

Findings FindingsOf(const Result& result) {
  return result.findings.empty() ? Findings() : FindingsIn(Json::parse(result.findings));
}

std::vector<OutputReport> OutputsOf(const Result& result) {
  std::vector<OutputReport> outputs;
  for (const Output& output : result.outputs)
    outputs.push_back({output.name, output.IsFused() ? std::nullopt : std::optional(output.rows)});
  return outputs;
}

NodeReport ReportOfReuse(const Result& result) {
  Findings findings = FindingsOf(result);
  return {.status = NodeStatus::kCached,
          .outputs = OutputsOf(result),
          .tests = std::move(findings.tests),
          .messages = std::move(findings.messages)};
}

}  // namespace weir::store
