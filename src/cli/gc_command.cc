#include <fmt/core.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/housekeeping.h"

namespace weir::cli {
namespace {

struct GcArguments {
  graph::FlowOptions flow;
  bool no_wait = false;
};

int GcCommand(const GcArguments& arguments) {
  const store::Freed freed =
      commands::FreeUnusedResults(arguments.flow, WaitNoticeFor(arguments.no_wait));
  PrintLine(fmt::format("freed {}, {:.1f} MB", Counted(freed.files, "result"),
                        static_cast<double>(freed.bytes) / 1e6));
  if (freed.tables > 0) PrintLine("dropped " + Counted(freed.tables, "working table"));
  return 0;
}

}  // namespace

void AddGcCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("gc", "Free the results that are no longer current");
  auto& arguments = command.Runs<GcArguments>(GcCommand);
  AddFlowArgument(command, arguments.flow);
  AddNoWait(command, arguments.no_wait);
}

}  // namespace weir::cli
