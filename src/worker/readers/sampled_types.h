#pragma once

#include <string>

#include "worker/duck/connection.h"

namespace weir::worker {

// Whether the layout and types that read_csv takes from its sample hold for every row. Finding out
// is several times quicker than having DuckDB sample them all. `arguments` are those of the call.
bool CsvSampleHolds(Connection& connection, const std::string& arguments);

}  // namespace weir::worker
