#include <fmt/core.h>

#include <array>

#include "base/cancellation.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/run_printer.h"
#include "commands/explain.h"
#include "commands/run_flow.h"
#include "commands/watch.h"
#include "load/load_flow.h"

namespace weir {
namespace {

void PrintPlan(const std::vector<Intent>& plan, bool as_json) {
  constexpr std::array kNames = {"run", "fuse", "reuse"};
  constexpr std::array kStyles = {Style::kYellow, Style::kCyan, Style::kGreen};
  const Terminal& out = Terminal::Out();
  size_t width = 0;
  for (const Intent& node : plan) width = std::max(width, node.id.size());
  std::vector<std::string> objects;
  for (const Intent& node : plan) {
    const auto action = static_cast<size_t>(node.action);
    if (as_json) {
      objects.push_back(fmt::format(R"({{"id":{},"action":"{}","reason":{},"storage":{}}})",
                                    JsonString(node.id), kNames.at(action), JsonString(node.reason),
                                    JsonString(node.storage)));
    } else {
      out.Write(out.Paint(kStyles.at(action), PadRight(kNames.at(action), 7)) +
                PadRight(node.id, width + 2) + Printable(node.reason) +
                (node.storage.empty() ? "" : out.Paint(Style::kDim, "; " + node.storage)) + "\n");
    }
  }
  if (as_json) out.Write(R"({"nodes":[)" + Join(objects, ",") + "]}\n");
}

int RunOnce(const RunOptions& options, bool as_json) {
  return ReportRun(as_json, false, [&](Progress& progress) { return RunFlow(options, progress); });
}

// An editor's save, or a copy, is several changes: it waits for the last.
void AwaitChange(Watch& watch) {
  constexpr std::chrono::milliseconds kPause(200);
  while (!watch.HasChanged()) Sleep(kPause);
  do {
    Sleep(kPause);
  } while (watch.HasChanged());
}

// Only an interrupt ends it.
int RunOnEachChange(RunOptions options, bool as_json) {
  constexpr int kInterrupted = static_cast<int>(Error::Kind::kInterrupted);
  FindFlowFile(options.flow.path);
  CatchInterrupts();
  WorkerPool pool(1);
  Watch watch(pool, options.flow, Watch::Runs::kIgnored);
  watch.HasChanged();
  while (true) {
    try {
      if (RunOnce(options, as_json) == kInterrupted) return kInterrupted;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      PrintDiagnostics(error.diagnostics());
    }
    options.force = false;
    Terminal::Out().Flush();
    Terminal::Err().Write("watching for changes; Ctrl+C ends it\n");
    AwaitChange(watch);
  }
}

}  // namespace

int RunCommand(const Invocation& invocation) {
  RunOptions options{.flow = invocation.flow,
                     .select = invocation.select,
                     .force = invocation.force,
                     .memory_limit = invocation.memory_limit,
                     .on_wait = WaitNoticeFor(invocation)};
  if (!invocation.keep.empty()) options.keep = invocation.keep == "all" ? Keep::kAll : Keep::kAuto;
  if (invocation.watch) return RunOnEachChange(options, invocation.json);
  if (!invocation.explain) return RunOnce(options, invocation.json);
  PrintPlan(ExplainRun(options), invocation.json);
  return 0;
}

}  // namespace weir
