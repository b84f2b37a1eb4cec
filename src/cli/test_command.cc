#include <fmt/core.h>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/run_printer.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/unit_tests/test_formats.h"

namespace weir::cli {
namespace {

struct TestArguments {
  graph::FlowOptions flow;
  bool json = false;
  std::vector<std::string> select;
  std::string junit_file;
};

void PrintResult(const commands::UnitTestResult& result) {
  const Terminal& out = Terminal::Out();
  const bool passed = result.Passed();
  const std::string where = fmt::format(" ({}:{})", Printable(result.file), result.line);
  out.Write(fmt::format("{}{} {}{}\n",
                        out.Paint(passed ? Style::kGreen : Style::kRed,
                                  PadRight(passed ? "passed" : "failed", kStatusIndent.size())),
                        PadRight(Printable(result.node), 16), Printable(result.name),
                        passed ? "" : out.Paint(Style::kDim, where)));
  for (const commands::Mismatch& mismatch : result.mismatches) {
    for (const std::string& line : commands::DescribeMismatch(mismatch)) {
      const Style style = line[0] == '-'   ? Style::kRed
                          : line[0] == '+' ? Style::kGreen
                                           : Style::kPlain;
      out.Write(fmt::format("{}{}\n", kStatusIndent, out.Paint(style, Printable(line))));
    }
  }
  for (const Diagnostic& error : result.errors) out.Write(FormatDiagnostic(error, out));
  out.Flush();
}

void WriteForPrograms(const TestArguments& arguments,
                      const std::vector<commands::UnitTestResult>& results,
                      const std::vector<Diagnostic>& problems) {
  if (arguments.json) Terminal::Out().Write(commands::ToJson(results, problems) + "\n");
  if (!arguments.junit_file.empty())
    WriteFile(arguments.junit_file, commands::ToJUnit(results, problems));
}

int TestCommand(const TestArguments& arguments) {
  CatchInterrupts();
  const Stopwatch stopwatch;
  std::vector<commands::UnitTestResult> results;
  try {
    results = commands::RunUnitTests(arguments.flow, arguments.select,
                                     [&](const commands::UnitTestResult& result) {
                                       if (!arguments.json) PrintResult(result);
                                     });
  } catch (const Error& error) {
    WriteForPrograms(arguments, {}, error.diagnostics());
    throw;
  }
  WriteForPrograms(arguments, results, {});
  const auto passed =
      static_cast<size_t>(std::ranges::count_if(results, &commands::UnitTestResult::Passed));
  const size_t failed = results.size() - passed;
  const Terminal& out = Terminal::Out();
  if (results.empty() && !arguments.json) {
    out.Write(arguments.select.empty() ? "no unit tests in tests/*.yaml\n"
                                       : "the selected nodes have no unit tests\n");
  } else if (!arguments.json) {
    out.Write(fmt::format(
        "{}: {} passed{} in {}\n",
        failed == 0 ? out.Paint(Style::kGreen, "ok") : out.Paint(Style::kRed, "failed"), passed,
        failed == 0 ? "" : fmt::format(", {} failed", failed), Duration(stopwatch.Milliseconds())));
  }
  return failed == 0 ? 0 : static_cast<int>(Error::Kind::kFailed);
}

}  // namespace

void AddTestCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("test", "Run the unit tests in tests/");
  auto& arguments = command.Runs<TestArguments>(TestCommand);
  AddFlowArgument(command, arguments.flow);
  AddJson(command, arguments.json);
  command.Option("--select", arguments.select, "Only the tests of these nodes")
      .CommaSeparated()
      .ValueName("a,b+");
  command.Option("--junit", arguments.junit_file, "Also write JUnit XML").ValueName("FILE");
}

}  // namespace weir::cli
