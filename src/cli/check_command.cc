#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/check_flow.h"
#include "commands/report_json.h"
#include "exec/run_report.h"

namespace weir::cli {
namespace {

struct CheckArguments {
  graph::FlowOptions flow;
  bool json = false;
};

int CheckCommand(const CheckArguments& arguments) {
  commands::FlowCheck checked;
  try {
    checked = commands::CheckFlow(arguments.flow);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kRefused) throw;
    checked.problems = error.diagnostics();
  }
  const std::vector<Diagnostic>& problems = checked.problems;
  const auto errors =
      static_cast<uint64_t>(std::ranges::count(problems, Severity::kError, &Diagnostic::severity));
  if (arguments.json) {
    std::vector<std::string> gaps;
    gaps.reserve(checked.gaps.size());
    for (const auto& [node, reason] : checked.gaps)
      gaps.push_back(
          fmt::format(R"({{"id":{},"reason":{}}})", JsonString(node), JsonString(reason)));
    PrintLine(fmt::format(R"({{"problems":{},"unchecked":[{}]}})", commands::ToJson(problems),
                          Join(gaps, ",")));
  } else {
    PrintDiagnostics(problems);
    for (const auto& [node, reason] : checked.gaps) {
      Terminal::Err().Write(fmt::format(
          "note: the columns of '{}' are not known before a run: {}\n", node, Printable(reason)));
    }
    PrintLine(problems.empty()
                  ? "no problems"
                  : Counted(errors, "error") + ", " + Counted(problems.size() - errors, "warning"));
  }
  return errors == 0 ? 0 : static_cast<int>(Error::Kind::kRefused);
}

}  // namespace

void AddCheckCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("check", "Report every problem, without running");
  auto& arguments = command.Runs<CheckArguments>(CheckCommand);
  AddFlowArgument(command, arguments.flow);
  AddJson(command, arguments.json);
}

}  // namespace weir::cli
