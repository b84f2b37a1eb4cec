// `weir` becomes this program, with the same arguments, for the commands that need its libraries.

#include <fmt/core.h>

#include <csignal>

#include "base/cancellation.h"
#include "base/text.h"
#include "cli/command_line.h"
#include "cli/terminal.h"
#include "http/serve.h"
#include "lsp/language_server.h"
#include "team/records/backup.h"

namespace weir {
namespace {

void Report(const char* verb, const BackupSummary& archived, const std::string& where) {
  Terminal::Err().Write(fmt::format("{} {} ({:.1f} MB) to {}\n", verb,
                                    Counted(archived.files, "file"),
                                    static_cast<double>(archived.bytes) / 1e6, Printable(where)));
}

void PrintAddress(const std::string& address) {
  PrintLine(address);
  Terminal::Out().Flush();
}

void PrintNewFlow(const std::string& path) {
  Terminal::Err().Write("wrote " + Printable(path) + "\n");
}

void PrintLink(const std::string& project, const std::string& link) {
  Terminal::Err().Write(
      fmt::format("Open this link to edit {}. Ctrl+C stops the server.\n", Printable(project)));
  PrintAddress(link);
}

void PrintPassword(const std::string& password) {
  Terminal::Err().Write("Sign in as admin, with this password. It is not shown again: " + password +
                        "\n");
}

int ServeCommand(const ServeOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  if (options.team.data.empty()) {
    ServeProject(options, {.on_new_flow = PrintNewFlow, .on_listening = PrintLink});
  } else {
    ServeTeam(options, {.on_first_admin = PrintPassword, .on_listening = PrintAddress});
  }
  return 0;
}

int BackupCommand(const BackupOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  CatchInterrupts();
  Report("wrote", WriteBackup(options.data, options.file), options.file);
  return 0;
}

int RestoreCommand(const BackupOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  CatchInterrupts();
  const BackupSummary restored = RestoreBackup(options.file, options.data);
  Report("restored", restored, options.data);
  if (restored.paused_schedules > 0) {
    Terminal::Err().Write(fmt::format(
        "paused {}, so that this copy does not repeat the original's work; an administrator can "
        "choose \"Resume the schedules\" on any page\n",
        Counted(restored.paused_schedules, "schedule")));
  }
  return 0;
}

}  // namespace
}  // namespace weir

int main(int argc, char** argv) {
  return weir::RunCommandLine(argc, argv,
                              {.serve = weir::ServeCommand,
                               .backup = weir::BackupCommand,
                               .restore = weir::RestoreCommand,
                               .lsp = weir::RunLanguageServer});
}
