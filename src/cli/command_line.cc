#include "cli/command_line.h"

#include <utility>

#include "base/diagnostic.h"
#include "cli/commands.h"
#include "cli/terminal.h"

namespace weir::cli {

int RunCommandLine(int argc, char** argv, ExternalCommands external) {
  try {
    ArgumentParser parser(std::move(external));
#define WEIR_ADD(add) add(parser);
    WEIR_EACH_COMMAND(WEIR_ADD)
#undef WEIR_ADD
    const int code = parser.Run(argc, argv);
    Terminal::Out().Flush();
    return code;
  } catch (const Error& error) {
    PrintDiagnostics(error.diagnostics());
    return static_cast<int>(error.kind());
  } catch (const std::exception& error) {
    PrintDiagnostics(Error::Failed(error.what()).diagnostics());
    return static_cast<int>(Error::Kind::kFailed);
  }
}

}  // namespace weir::cli
