#pragma once

#include <optional>
#include <string>

#include "exec/attempt.h"

namespace weir::exec {

// A query that gives a cluster node's output from the first `rows` of each input, and stores
// nothing.
std::string PreviewSql(const NodeWork& work, size_t output, std::optional<uint64_t> rows);

}  // namespace weir::exec
