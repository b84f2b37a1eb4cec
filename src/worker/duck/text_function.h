#pragma once

#include <duckdb.h>

#include <string>
#include <string_view>

namespace weir::worker {

using TextFunction = std::string (*)(std::string_view);

// Adds a SQL function from VARCHAR to VARCHAR, which gives NULL for NULL. Once for an engine.
void RegisterTextFunction(duckdb_connection connection, const char* name, TextFunction function);

}  // namespace weir::worker
