// `weir` becomes this program, with the same arguments, for the commands that need its libraries.

#include <fmt/core.h>

#include <csignal>

#include "base/cancellation.h"
#include "base/text.h"
#include "cli/command_line.h"
#include "cli/terminal.h"
#include "http/serve.h"
#include "team/records/backup.h"

namespace weir {
namespace {

void Report(const char* verb, const Archived& archived, const std::string& where) {
  Terminal::Err().Write(fmt::format("{} {} ({:.1f} MB) to {}\n", verb,
                                    Counted(archived.files, "file"),
                                    static_cast<double>(archived.bytes) / 1e6, Printable(where)));
}

int RunServerCommand(const Invocation& invocation) {
  const std::string& data = invocation.team.data;
  std::signal(SIGPIPE, SIG_IGN);
  if (invocation.command == "serve") {
    data.empty() ? ServeProject(invocation) : ServeTeam(invocation);
    return 0;
  }
  CatchInterrupts();
  if (invocation.command == "backup") {
    Report("wrote", WriteBackup(data, invocation.subject), invocation.subject);
  } else {
    const Archived restored = RestoreBackup(invocation.subject, data);
    Report("restored", restored, data);
    if (restored.paused_schedules > 0) {
      Terminal::Err().Write(fmt::format(
          "paused {}, so that this copy does not repeat the original's work; an administrator can "
          "choose \"Resume the schedules\" on any page\n",
          Counted(restored.paused_schedules, "schedule")));
    }
  }
  return 0;
}

}  // namespace
}  // namespace weir

int main(int argc, char** argv) {
  return weir::RunCommandLine(argc, argv, weir::RunServerCommand);
}
