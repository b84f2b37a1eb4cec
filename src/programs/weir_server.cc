// `weir` becomes this program, with the same arguments, for the commands that need its libraries.

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "base/cancellation.h"
#include "base/text.h"
#include "cli/command_line.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "http/serve.h"
#include "lsp/language_server.h"
#include "team/records/project_backup.h"
#include "team/records/server_backup.h"

namespace weir {
namespace {

void Report(const char* verb, const team::BackupSize& archived, const std::string& where) {
  cli::Terminal::Err().Write(
      fmt::format("{} {} ({:.1f} MB) to {}\n", verb, Counted(archived.files, "file"),
                  static_cast<double>(archived.bytes) / 1e6, cli::Printable(where)));
}

void PrintAddress(const std::string& address) {
  cli::PrintLine(address);
  cli::Terminal::Out().Flush();
}

void PrintNewFlow(const std::string& path) {
  cli::Terminal::Err().Write("wrote " + cli::Printable(path) + "\n");
}

void PrintLink(const std::string& project, const std::string& link) {
  cli::Terminal::Err().Write(fmt::format("Open this link to edit {}. Ctrl+C stops the server.\n",
                                         cli::Printable(project)));
  PrintAddress(link);
}

void PrintPassword(const std::string& password) {
  cli::Terminal::Err().Write(
      "Sign in as admin, with this password. It is not shown again: " + password + "\n");
}

int ServeCommand(const commands::ServeOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  if (options.team.data.empty()) {
    http::ServeProject(options, {.on_new_flow = PrintNewFlow, .on_listening = PrintLink});
  } else {
    http::ServeTeam(options, {.on_first_admin = PrintPassword, .on_listening = PrintAddress});
  }
  return 0;
}

int BackupCommand(const commands::BackupOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  CatchInterrupts();
  const team::WrittenBackup backup = options.data.empty()
                                         ? team::BackUpProject(options.flow, options.file)
                                         : team::BackUpServer(options.data, options.file);
  for (const std::string& warning : backup.warnings)
    cli::Terminal::Err().Write("warning: " + cli::Printable(warning) + "\n");
  Report("wrote", backup.size, options.file);
  return 0;
}

void ReportRestored(const team::RestoredServer& restored, const std::string& folder) {
  Report("restored", restored.size, folder);
  if (restored.paused_schedules == 0) return;
  cli::Terminal::Err().Write(fmt::format(
      "paused {}, so that this copy does not repeat the original's work; an administrator can "
      "choose \"Resume the schedules\" on any page\n",
      Counted(restored.paused_schedules, "schedule")));
}

void ReportRestored(const team::RestoredProject& restored) {
  constexpr size_t kMostNamed = 10;
  Report("restored", restored.size, restored.folder);
  if (restored.kept_history) cli::Terminal::Err().Write("kept the project's own history of runs\n");
  for (size_t i = 0; i < std::min(restored.kept.size(), kMostNamed); ++i) {
    cli::Terminal::Err().Write(fmt::format("kept {}, which differs from the backup's\n",
                                           cli::Printable(restored.kept[i])));
  }
  if (restored.kept.size() > kMostNamed) {
    cli::Terminal::Err().Write(
        fmt::format("kept {}\n", Counted(restored.kept.size() - kMostNamed, "more such file")));
  }
}

int RestoreCommand(const commands::BackupOptions& options) {
  std::signal(SIGPIPE, SIG_IGN);
  CatchInterrupts();
  if (options.data.empty()) {
    ReportRestored(
        team::RestoreProject(options.file, options.flow, cli::WaitNoticeFor(options.no_wait)));
  } else {
    ReportRestored(team::RestoreServer(options.file, options.data), options.data);
  }
  return 0;
}

}  // namespace
}  // namespace weir

int main(int argc, char** argv) {
  return weir::cli::RunCommandLine(argc, argv,
                                   {.serve = weir::ServeCommand,
                                    .backup = weir::BackupCommand,
                                    .restore = weir::RestoreCommand,
                                    .lsp = weir::lsp::RunLanguageServer});
}
