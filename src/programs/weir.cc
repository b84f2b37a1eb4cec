#include <unistd.h>

#include "base/diagnostic.h"
#include "base/process.h"
#include "cli/command_line.h"

int main(int argc, char** argv) {
  // The server is a program of its own, since loading its libraries would slow every other command.
  return weir::RunCommandLine(argc, argv, [argv](const weir::Invocation& /*parsed*/) -> int {
    const std::string server = weir::ProgramFolder() + "/weir-server";
    execv(server.c_str(), argv);
    throw weir::Error::System("start " + server);
  });
}
