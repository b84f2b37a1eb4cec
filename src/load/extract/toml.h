#pragma once

#include <optional>

#include "base/value.h"

namespace weir::load {

// Nothing after a syntax error, which is reported without its line, as that may hold a secret.
std::optional<Value> ParseToml(const SourceFile& file, Problems& problems);

}  // namespace weir::load
