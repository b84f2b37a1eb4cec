#include "cli/commands.h"

namespace weir::cli {
namespace {

void AddBackupOptions(Subcommand& command, commands::BackupOptions& options) {
  command.Option("FILE", options.file, "The backup").Required();
  command.Option("--data", options.data, "The data folder").Required().ValueName("DIR");
}

}  // namespace

void AddBackupCommand(ArgumentParser& parser) {
  Subcommand& command =
      parser.Add("backup", "Write a team server's data to a zip file, also while it runs");
  AddBackupOptions(command, command.Runs(parser.external().backup));
}

void AddRestoreCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("restore", "Unpack a backup into a new data folder");
  AddBackupOptions(command, command.Runs(parser.external().restore));
}

}  // namespace weir::cli
