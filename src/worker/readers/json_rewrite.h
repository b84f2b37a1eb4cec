#pragma once

#include <string>
#include <string_view>

#include "worker/readers/json_shape.h"

namespace weir::worker {

// A record of `shape` on one line, as DuckDB needs it to read that shape exactly: each key in its
// first spelling, null for what means no value, and with `quotes_fractions`, every number that is
// not a plain integer in quotes.
std::string RewriteJson(std::string_view record, const JsonShape& shape, const ReadOptions& options,
                        bool quotes_fractions);

}  // namespace weir::worker
