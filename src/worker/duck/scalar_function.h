#pragma once

#include <duckdb.h>

#include <string>
#include <vector>

#include "worker/duck/owned.h"

namespace weir::worker {

// A SQL function of Weir's.
struct ScalarFunction {
  std::string name;
  std::vector<duckdb_type> parameters;
  duckdb_scalar_function_t compute = nullptr;
  const void* extra_info = nullptr;  // For `compute` to ask DuckDB for.
  // It takes any number of texts after its parameters, and is called for every row, NULL or not.
  bool sees_rows = false;
};

// Once for an engine.
void RegisterScalar(duckdb_connection connection, const ScalarFunction& function,
                    const OwnedType& result);

}  // namespace weir::worker
