#include "commands/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "commands/markup.h"

namespace weir::commands {
namespace {

using CaseOutcome = JUnitCase::Outcome;

std::string Seconds(int64_t milliseconds) {
  return fmt::format("{:.3f}", static_cast<double>(milliseconds) / 1000);
}

std::string CaseElement(const JUnitCase& test) {
  constexpr std::array kElements = {"system-out", "failure", "error", "skipped"};
  const std::string start =
      fmt::format(R"(    <testcase name="{}" classname="{}" file="{}" line="{}" time="{}")",
                  EscapeMarkup(test.name), EscapeMarkup(test.node), EscapeMarkup(test.file),
                  test.line, Seconds(test.milliseconds));
  if (test.lines.empty()) return start + "/>\n";
  return fmt::format("{0}>\n      <{1}{2}>{3}</{1}>\n    </testcase>\n", start,
                     kElements.at(static_cast<size_t>(test.outcome)),
                     test.outcome == CaseOutcome::kPassed
                         ? ""
                         : " message=\"" + EscapeMarkup(test.lines[0]) + "\"",
                     EscapeMarkup(Join(test.lines, "\n")));
}

std::string Totals(const std::vector<JUnitCase>& cases) {
  const auto count = [&](CaseOutcome outcome) {
    return std::ranges::count(cases, outcome, &JUnitCase::outcome);
  };
  int64_t milliseconds = 0;
  for (const JUnitCase& test : cases) milliseconds += test.milliseconds;
  const auto skipped = count(CaseOutcome::kSkipped);
  return fmt::format(R"(tests="{}" failures="{}" errors="{}"{} time="{}")", cases.size(),
                     count(CaseOutcome::kFailed), count(CaseOutcome::kError),
                     skipped > 0 ? fmt::format(R"( skipped="{}")", skipped) : "",
                     Seconds(milliseconds));
}

}  // namespace

void JUnitCase::AddLines(const std::vector<Diagnostic>& problems) {
  for (const Diagnostic& error : problems) {
    const std::string where =
        error.line == 0 ? "" : fmt::format("{}:{}:{}: ", error.file, error.line, error.column);
    lines.push_back(where + error.message);
    if (!error.hint.empty()) lines.push_back("hint: " + error.hint);
  }
}

std::string WriteJUnit(const std::string& title, const std::vector<JUnitCase>& cases) {
  std::map<std::string, std::vector<JUnitCase>> suites;
  for (const JUnitCase& test : cases) suites[test.suite].push_back(test);
  std::string xml = "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n";
  xml += fmt::format("<testsuites name=\"{}\" {}>\n", title, Totals(cases));
  for (const auto& [name, tests] : suites) {
    xml += fmt::format("  <testsuite name=\"{}\" {}>\n", EscapeMarkup(name), Totals(tests));
    for (const JUnitCase& test : tests) xml += CaseElement(test);
    xml += "  </testsuite>\n";
  }
  return xml + "</testsuites>\n";
}

}  // namespace weir::commands
