#include <fmt/core.h>

#include "cli/commands.h"
#include "cli/terminal.h"
#include "commands/housekeeping.h"

namespace weir::cli {
namespace {

struct InitArguments {
  std::string folder;
};

int InitCommand(const InitArguments& arguments) {
  const std::string folder = arguments.folder.empty() ? "." : arguments.folder;
  for (const std::string& path : commands::InitProject(folder))
    PrintLine("wrote " + Printable(path));
  PrintLine(fmt::format("\nNext: {}weir run && weir show revenue",
                        folder == "." ? "" : "cd " + Printable(folder) + " && "));
  return 0;
}

}  // namespace

void AddInitCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("init", "Write an example project");
  auto& arguments = command.Runs<InitArguments>(InitCommand);
  command.Option("DIR", arguments.folder, "Where (default: here)");
}

}  // namespace weir::cli
