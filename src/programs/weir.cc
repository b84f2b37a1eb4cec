#include <unistd.h>

#include "base/diagnostic.h"
#include "base/process.h"
#include "cli/command_line.h"
#include "lsp/language_server.h"

int main(int argc, char** argv) {
  // The server is a program of its own, since loading its libraries would slow every other command.
  const auto become_server = [argv](const auto& /*options*/) -> int {
    const std::string server = weir::ProgramFolder() + "/weir-server";
    execv(server.c_str(), argv);
    throw weir::Error::System("start " + server);
  };
  return weir::cli::RunCommandLine(argc, argv,
                                   {.serve = become_server,
                                    .backup = become_server,
                                    .restore = become_server,
                                    .lsp = weir::lsp::RunLanguageServer});
}
