#pragma once

#include <string_view>

#include "lang/types.h"

namespace weir::commands {

// DuckDB's casts round, cut and ignore without a word. This tells whether `written` kept all of its
// meaning as a value of the type, given the text that the value casts back to.
bool FitsExactly(std::string_view written, std::string_view cast_back, const lang::Type& type);

}  // namespace weir::commands
