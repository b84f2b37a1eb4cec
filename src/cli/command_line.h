#pragma once

#include "cli/argument_parser.h"

namespace weir {

// Returns the exit code.
int RunCommandLine(int argc, char** argv, ExternalCommands external);

}  // namespace weir
