#pragma once

#include <string_view>

#include "lang/types.h"

namespace weir {

// DuckDB's casts round, cut and ignore without a word. This tells whether `written` kept all of its
// meaning as a value of the type, given the text that the value casts back to.
bool FitsExactly(std::string_view written, std::string_view cast_back, const Type& type);

}  // namespace weir
