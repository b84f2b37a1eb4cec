#pragma once

#include <functional>

#include "worker/duck/connection.h"

namespace weir::worker {

// Calls `step` for each number below `count`, on as many connections as there are cores, since
// DuckDB gives a small query only one thread. After an error no step starts, and that is thrown.
// The steps cannot count on the temporary tables of `connection`.
void ForEachInParallel(Connection& connection, size_t count,
                       const std::function<void(Connection&, size_t)>& step);

}  // namespace weir::worker
