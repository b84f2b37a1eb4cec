#pragma once

#include "base/files.h"

namespace weir::worker {

// Answers requests until the other end closes the socket, and then ends the process.
[[noreturn]] void Serve(const File& socket);

}  // namespace weir::worker
