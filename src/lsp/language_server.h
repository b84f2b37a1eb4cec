#pragma once

#include <string>

namespace weir::lsp {

// Serves an editor on standard input and output, until it says to exit. Returns the exit code.
int RunLanguageServer(const std::string& environment);

}  // namespace weir::lsp
