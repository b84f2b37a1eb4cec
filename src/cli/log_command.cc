#include <fmt/chrono.h>
#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/run_printer.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/housekeeping.h"
#include "commands/report_json.h"

namespace weir::cli {
namespace {

struct LogArguments {
  graph::FlowOptions flow;
  bool json = false;
  std::string run;
  std::optional<uint64_t> limit;
};

std::string LocalTime(int64_t unix_milliseconds) {
  return fmt::format("{:%Y-%m-%d %H:%M:%S}", fmt::localtime(unix_milliseconds / 1000));
}

void PrintRun(const store::RunRecord& run) {
  const Terminal& out = Terminal::Out();
  PrintLine(out.Paint(Style::kBold, fmt::format("run {} in {} at {}: {} ({}) in {}", run.id,
                                                run.flow_id.environment, LocalTime(run.started),
                                                std::string(store::NameOf(run.outcome)),
                                                run.summary, Duration(run.milliseconds))));
  for (const store::RunNodeRecord& node : run.nodes) {
    out.Write("\n" + FormatNode(node.report, out));
    if (!node.sql.empty()) out.Write("    " + Indented(node.sql, "    "));
  }
}

void PrintRuns(const std::vector<store::RunRecord>& runs) {
  Rows table{.columns = {
                 {"run", "BIGINT"}, {"started"}, {"environment"}, {"status"}, {"time"}, {"nodes"}}};
  for (const store::RunRecord& run : runs) {
    table.rows.push_back({std::to_string(run.id), LocalTime(run.started), run.flow_id.environment,
                          std::string(store::NameOf(run.outcome)), Duration(run.milliseconds),
                          run.summary});
  }
  Terminal::Out().Write(runs.empty() ? "no runs yet\n" : FormatTable(table, Terminal::Out()));
}

int LogCommand(const LogArguments& arguments) {
  if (!arguments.run.empty()) {
    const store::RunRecord run = commands::ReadRun(arguments.flow, arguments.run);
    arguments.json ? PrintLine(commands::ToJson(run, true)) : PrintRun(run);
    return 0;
  }
  constexpr uint64_t kRuns = 20;
  const std::vector<store::RunRecord> runs =
      commands::RunHistory(arguments.flow, static_cast<int64_t>(arguments.limit.value_or(kRuns)));
  std::vector<std::string> objects;
  objects.reserve(runs.size());
  for (const store::RunRecord& run : runs) objects.push_back(commands::ToJson(run, false));
  arguments.json ? PrintLine(R"({"runs":[)" + Join(objects, ",") + "]}") : PrintRuns(runs);
  return 0;
}

}  // namespace

void AddLogCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("log", "List past runs, or show one with its SQL");
  auto& arguments = command.Runs<LogArguments>(LogCommand);
  AddFlowOptions(command, arguments.flow);
  AddJson(command, arguments.json);
  command.Option("RUN", arguments.run, "A run's number, or 'last'");
  AddLimit(command, arguments.limit, "How many runs to list (default: 20)");
}

}  // namespace weir::cli
