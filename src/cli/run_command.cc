#include <fmt/core.h>

#include <array>

#include "base/cancellation.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/run_printer.h"
#include "cli/shared_options.h"
#include "commands/explain.h"
#include "commands/run_flow.h"
#include "commands/run_junit.h"
#include "commands/watch.h"
#include "load/load_flow.h"

namespace weir::cli {
namespace {

struct RunArguments {
  graph::FlowOptions flow;
  bool json = false;
  plan::RunChoices choices;
  std::string keep;
  bool watch = false;
  bool explain = false;
  std::string memory_limit;
  bool no_wait = false;
  std::string junit_file;
};

void PrintPlan(const std::vector<commands::Intent>& plan, bool as_json) {
  constexpr std::array kNames = {"run", "fuse", "reuse"};
  constexpr std::array kStyles = {Style::kYellow, Style::kCyan, Style::kGreen};
  const Terminal& out = Terminal::Out();
  size_t width = 0;
  for (const commands::Intent& node : plan) width = std::max(width, node.id.size());
  std::vector<std::string> objects;
  for (const commands::Intent& node : plan) {
    const auto action = static_cast<size_t>(node.action);
    const std::string effort = node.effort.Text();
    if (as_json) {
      objects.push_back(
          fmt::format(R"({{"id":{},"action":"{}","reason":{},"storage":{},"computes":{}}})",
                      JsonString(node.id), kNames.at(action), JsonString(node.reason),
                      JsonString(node.storage), JsonString(effort)));
    } else {
      out.Write(out.Paint(kStyles.at(action), PadRight(kNames.at(action), 7)) +
                PadRight(node.id, width + 2) +
                Printable(node.reason + (effort.empty() ? "" : "; computes " + effort)) +
                (node.storage.empty() ? "" : out.Paint(Style::kDim, "; " + node.storage)) + "\n");
    }
  }
  if (as_json) out.Write(R"({"nodes":[)" + Join(objects, ",") + "]}\n");
}

int RunOnce(const commands::RunOptions& options, const RunArguments& arguments) {
  const auto write_junit = [&](const exec::RunReport& run) {
    if (!arguments.junit_file.empty()) WriteFile(arguments.junit_file, commands::ToJUnit(run));
  };
  return ReportRun(arguments.json, false, [&](exec::Progress& progress) {
    exec::RunReport run;
    try {
      run = commands::RunFlow(options, progress);
    } catch (const Error& error) {
      run.Add(error);
      write_junit(run);
      throw;
    }
    write_junit(run);
    return run;
  });
}

// An editor's save, or a copy, is several changes: it waits for the last.
void AwaitChange(commands::Watch& watch) {
  constexpr std::chrono::milliseconds kPause(200);
  while (!watch.HasChanged()) Sleep(kPause);
  do {
    Sleep(kPause);
  } while (watch.HasChanged());
}

// Only an interrupt ends it.
int RunOnEachChange(commands::RunOptions options, const RunArguments& arguments) {
  constexpr int kInterrupted = static_cast<int>(Error::Kind::kInterrupted);
  load::FindFlowFile(options.flow.path);
  CatchInterrupts();
  exec::WorkerPool pool(1);
  commands::Watch watch(pool, options.flow, commands::Watch::Runs::kIgnored);
  watch.HasChanged();
  while (true) {
    try {
      if (RunOnce(options, arguments) == kInterrupted) return kInterrupted;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      PrintDiagnostics(error.diagnostics());
    }
    options.choices = {.select = options.choices.select,
                       .exclude = options.choices.exclude,
                       .keep = options.choices.keep};
    Terminal::Out().Flush();
    Terminal::Err().Write("watching for changes; Ctrl+C ends it\n");
    AwaitChange(watch);
  }
}

int RunCommand(const RunArguments& arguments) {
  commands::RunOptions options{.flow = arguments.flow,
                               .choices = arguments.choices,
                               .memory_limit = arguments.memory_limit,
                               .on_wait = WaitNoticeFor(arguments.no_wait)};
  if (!arguments.keep.empty())
    options.choices.keep = arguments.keep == "all" ? graph::Keep::kAll : graph::Keep::kAuto;
  if (arguments.watch) return RunOnEachChange(options, arguments);
  if (!arguments.explain) return RunOnce(options, arguments);
  PrintPlan(commands::ExplainRun(options), arguments.json);
  return 0;
}

void AddTableOptions(Subcommand& command, plan::RunChoices& choices) {
  command.Option("--rebuild", choices.rebuild, "Start the accumulated tables of these nodes afresh")
      .CommaSeparated()
      .ValueName("a,b");
  command.Option("--backfill", choices.backfill, "Compute these periods again, both ends included")
      .ValueName("FIRST..LAST");
  command
      .Option("--start-from", choices.start_from,
              "Start tables that are new here from copies of that environment's")
      .ValueName("ENV");
  command.Flag("--accept-drift", choices.accept_drift,
               "Let a period become empty, or the kept rows of a load change");
}

}  // namespace

void AddRunCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("run", "Compute what is stale");
  auto& arguments = command.Runs<RunArguments>(RunCommand);
  AddFlowArgument(command, arguments.flow);
  AddJson(command, arguments.json);
  AddSelection(command, arguments.choices.select, arguments.choices.exclude);
  command
      .Option("--keep", arguments.keep,
              "auto fuses what nobody needs stored; all stores every output")
      .OneOf({"auto", "all"});
  const CommandOption force =
      command.Flag("--force", arguments.choices.force, "Compute valid nodes too");
  command.Flag("--resume", arguments.choices.resume, "Reuse what the last run read from databases")
      .Excludes(force);
  AddTableOptions(command, arguments.choices);
  const CommandOption watch =
      command.Flag("--watch", arguments.watch, "Run again whenever a file changes");
  command
      .Flag("--explain", arguments.explain,
            "Only say why each node would run, be fused or be reused")
      .Excludes(watch);
  command.Option("--memory-limit", arguments.memory_limit, "Spill to disk past this, as in 4GB")
      .ValueName("SIZE");
  command
      .Option("--junit", arguments.junit_file, "Also write the nodes and their tests as JUnit XML")
      .ValueName("FILE");
  AddNoWait(command, arguments.no_wait);
}

}  // namespace weir::cli
