#include "commands/unit_tests/test_formats.h"

#include <fmt/core.h>

#include <map>
#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "commands/junit.h"
#include "commands/report_json.h"

namespace weir::commands {
namespace {

using Json = nlohmann::ordered_json;

constexpr size_t kMostRows = 20;

// Quotes show what would not be seen otherwise: a space at the end, or the text "null".
std::string AsYaml(const std::optional<std::string>& value) {
  if (!value) return "null";
  const bool is_plain = !value->empty() && !SameWord(*value, "null") &&
                        std::ranges::all_of(*value, [](unsigned char c) {
                          return std::isalnum(c) != 0 || c == '_' || c == '.' || c == '-';
                        });
  return is_plain ? *value : Dump(*value);
}

void AddRows(const char* sign, const std::vector<Row>& rows, const std::vector<Column>& columns,
             std::vector<std::string>& lines) {
  for (size_t i = 0; i < std::min(rows.size(), kMostRows); ++i) {
    std::vector<std::string> members;
    for (size_t c = 0; c < columns.size(); ++c)
      members.push_back(AsYaml(columns[c].name) + ": " + AsYaml(rows[i][c]));
    lines.push_back(fmt::format("{} {{{}}}", sign, Join(members, ", ")));
  }
  if (rows.size() > kMostRows)
    lines.push_back(fmt::format("{} and {}", sign, Counted(rows.size() - kMostRows, "more row")));
}

Json Write(const std::vector<Row>& rows, const std::vector<Column>& columns) {
  Json json = Json::array();
  for (const Row& row : rows) {
    Json& object = json.emplace_back();
    for (size_t i = 0; i < row.size(); ++i)
      object[columns[i].name] = row[i] ? Json(*row[i]) : Json();
  }
  return json;
}

Json Write(const std::vector<Diagnostic>& problems) {
  return Json::parse(ToJson(problems));
}

const char* StatusOf(const UnitTestResult& result) {
  return result.Passed() ? "passed" : result.errors.empty() ? "failed" : "error";
}

}  // namespace

std::vector<std::string> DescribeMismatch(const Mismatch& mismatch) {
  std::vector<std::string> lines = {fmt::format(
      "output '{}': {} missing (-), {} unexpected (+), {} as expected", mismatch.output,
      Counted(mismatch.missing.size(), "row"), mismatch.unexpected.size(), mismatch.matched)};
  AddRows("-", mismatch.missing, mismatch.columns, lines);
  AddRows("+", mismatch.unexpected, mismatch.columns, lines);
  return lines;
}

std::string ToJson(const std::vector<UnitTestResult>& results,
                   const std::vector<Diagnostic>& problems) {
  const bool is_ok = problems.empty() && std::ranges::all_of(results, &UnitTestResult::Passed);
  Json json = {
      {"status", is_ok ? "ok" : "failed"}, {"tests", Json::array()}, {"problems", Write(problems)}};
  for (const UnitTestResult& result : results) {
    Json outputs = Json::array();
    for (const Mismatch& mismatch : result.mismatches) {
      outputs.push_back({{"output", mismatch.output},
                         {"missing", Write(mismatch.missing, mismatch.columns)},
                         {"unexpected", Write(mismatch.unexpected, mismatch.columns)}});
    }
    json["tests"].push_back({{"name", result.name},
                             {"node", result.node},
                             {"file", result.file},
                             {"line", result.line},
                             {"status", StatusOf(result)},
                             {"milliseconds", result.milliseconds},
                             {"differences", std::move(outputs)},
                             {"errors", Write(result.errors)}});
  }
  return Dump(json);
}

// A refusal is a test in error, so that no report of an earlier run is left to say that all is
// well.
std::string ToJUnit(const std::vector<UnitTestResult>& results,
                    const std::vector<Diagnostic>& problems) {
  std::vector<UnitTestResult> all = results;
  if (!problems.empty()) {
    all.push_back({"the flow and its tests are valid", "weir", problems[0].file, problems[0].line});
    all.back().errors = problems;
  }
  std::vector<JUnitCase> cases;
  for (const UnitTestResult& result : all) {
    using enum JUnitCase::Outcome;
    JUnitCase& added = cases.emplace_back(JUnitCase{result.file, result.name, result.node,
                                                    result.file, result.line, result.milliseconds,
                                                    result.Passed()         ? kPassed
                                                    : result.errors.empty() ? kFailed
                                                                            : kError});
    added.AddLines(result.errors);
    for (const Mismatch& mismatch : result.mismatches)
      std::ranges::move(DescribeMismatch(mismatch), std::back_inserter(added.lines));
  }
  return WriteJUnit("weir test", cases);
}

}  // namespace weir::commands
