#include "cli/commands.h"
#include "cli/shared_options.h"

namespace weir::cli {
namespace {

void AddBackupOptions(Subcommand& command, commands::BackupOptions& options) {
  command.Option("FILE", options.file, "The backup, a zip file").Required();
  const CommandOption flow = command
                                 .Option("-f,--flow", options.flow,
                                         "The project's folder, or a flow in it (default: here)")
                                 .ValueName("FLOW");
  command.Option("--data", options.data, "A team server's data folder, in place of a project")
      .ValueName("DIR")
      .Excludes(flow);
}

}  // namespace

void AddBackupCommand(ArgumentParser& parser) {
  Subcommand& command =
      parser.Add("backup", "Write a project or a team server to a zip file, also while it runs");
  AddBackupOptions(command, command.Runs(parser.external().backup));
}

void AddRestoreCommand(ArgumentParser& parser) {
  Subcommand& command =
      parser.Add("restore", "Bring a project or a team server back from a backup");
  commands::BackupOptions& options = command.Runs(parser.external().restore);
  AddBackupOptions(command, options);
  AddNoWait(command, options.no_wait);
}

}  // namespace weir::cli
