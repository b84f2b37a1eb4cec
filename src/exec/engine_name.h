#pragma once

#include <string_view>

namespace weir::exec {

// Changes with the sources that compute results, and with DuckDB's library. The build derives it.
std::string_view EngineName();

}  // namespace weir::exec
