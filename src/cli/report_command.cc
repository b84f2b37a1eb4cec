#include "base/cancellation.h"
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/report/report_page.h"

namespace weir::cli {
namespace {

struct ReportArguments {
  graph::FlowOptions flow;
  std::string output;
  std::optional<uint64_t> limit;
};

int ReportCommand(const ReportArguments& arguments) {
  constexpr uint64_t kFirstRows = 10;
  CatchInterrupts();
  const std::string path = arguments.output.empty() ? "report.html" : arguments.output;
  WriteFile(path, commands::ReportPage(commands::GatherReport(
                      arguments.flow, arguments.limit.value_or(kFirstRows))));
  Terminal::Out().Write("wrote " + Printable(path) + "\n");
  return 0;
}

}  // namespace

void AddReportCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("report", "Write the flow and its results as one HTML file");
  auto& arguments = command.Runs<ReportArguments>(ReportCommand);
  AddFlowArgument(command, arguments.flow);
  command.Option("-o,--output", arguments.output, "Where (default: report.html)").ValueName("FILE");
  AddLimit(command, arguments.limit, "First rows of each output (default: 10)");
}

}  // namespace weir::cli
