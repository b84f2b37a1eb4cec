#pragma once

#include "cli/argument_parser.h"

namespace weir::cli {

// Returns the exit code.
int RunCommandLine(int argc, char** argv, ExternalCommands external);

}  // namespace weir::cli
