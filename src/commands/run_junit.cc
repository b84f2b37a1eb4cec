#include "commands/run_junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "base/text.h"
#include "commands/junit.h"

namespace weir::commands {
namespace {

bool IsOfTest(const Diagnostic& error, const store::TestReport& test) {
  return error.message.starts_with(fmt::format("test '{}' ", test.name));
}

// A warning passes, and shows in the case's output.
JUnitCase CaseOfTest(const store::NodeReport& node, const store::TestReport& test) {
  JUnitCase added{.suite = node.id, .name = test.name, .node = node.id};
  if (!test.failing_rows) {
    added.outcome = JUnitCase::Outcome::kError;
    added.lines = {"it could not run"};
  } else if (*test.failing_rows > 0) {
    added.outcome = test.severity == Severity::kError ? JUnitCase::Outcome::kFailed
                                                      : JUnitCase::Outcome::kPassed;
    added.lines = {fmt::format("{}: found {}", weir::NameOf(test.severity),
                               Counted(*test.failing_rows, "row"))};
  }
  for (const Diagnostic& error : node.errors) {
    if (!IsOfTest(error, test)) continue;
    added.file = error.file;
    added.line = error.line;
    added.AddLines({error});
  }
  for (const Row& row : test.sample.rows) {
    std::vector<std::string> values;
    for (size_t i = 0; i < row.size(); ++i)
      values.push_back(test.sample.columns.at(i).name + "=" + row[i].value_or("NULL"));
    added.lines.push_back(Join(values, ", "));
  }
  return added;
}

JUnitCase CaseOfNode(const store::NodeReport& node) {
  JUnitCase added{
      .suite = node.id, .name = node.id, .node = node.id, .milliseconds = node.milliseconds};
  for (const Diagnostic& error : node.errors) {
    if (std::ranges::any_of(node.tests, [&](const auto& test) { return IsOfTest(error, test); }))
      continue;
    added.outcome = JUnitCase::Outcome::kError;
    added.file = error.file;
    added.line = error.line;
    added.AddLines({error});
  }
  if (node.status != store::NodeStatus::kBlocked) return added;
  added.outcome = JUnitCase::Outcome::kSkipped;
  added.lines = {node.messages.empty() ? "blocked" : node.messages[0].text};
  return added;
}

}  // namespace

std::string ToJUnit(const exec::RunReport& run) {
  std::vector<JUnitCase> cases;
  for (const store::NodeReport& node : run.nodes) {
    cases.push_back(CaseOfNode(node));
    for (const store::TestReport& test : node.tests) cases.push_back(CaseOfTest(node, test));
  }
  // So that a run which is refused, or cut short, does not seem to have passed.
  JUnitCase whole{
      .suite = "weir", .name = "the run", .node = "weir", .outcome = JUnitCase::Outcome::kError};
  for (const Diagnostic& problem : run.problems) {
    if (problem.severity == Severity::kError) whole.AddLines({problem});
  }
  if (run.interrupted) whole.lines.emplace_back("it was interrupted");
  if (!whole.lines.empty()) cases.push_back(std::move(whole));
  return WriteJUnit("weir run", cases);
}

}  // namespace weir::commands
