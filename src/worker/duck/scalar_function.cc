#include "worker/duck/scalar_function.h"

#include "worker/duck/connection.h"

namespace weir::worker {

void RegisterScalar(duckdb_connection connection, const ScalarFunction& function,
                    const OwnedType& result) {
  const Owned<duckdb_scalar_function, duckdb_destroy_scalar_function> scalar(
      duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(scalar.handle, function.name.c_str());
  for (const duckdb_type id : function.parameters) {
    const OwnedType parameter(duckdb_create_logical_type(id));
    duckdb_scalar_function_add_parameter(scalar.handle, parameter.handle);
  }
  duckdb_scalar_function_set_return_type(scalar.handle, result.handle);
  duckdb_scalar_function_set_function(scalar.handle, function.compute);
  if (function.extra_info != nullptr)
    duckdb_scalar_function_set_extra_info(scalar.handle, const_cast<void*>(function.extra_info),
                                          nullptr);
  if (function.sees_rows) {
    const OwnedType text(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR));
    duckdb_scalar_function_set_varargs(scalar.handle, text.handle);
    duckdb_scalar_function_set_special_handling(scalar.handle);
    duckdb_scalar_function_set_volatile(scalar.handle);
  }
  if (duckdb_register_scalar_function(connection, scalar.handle) != DuckDBSuccess)
    throw JobError("cannot add Weir's function to DuckDB");
}

}  // namespace weir::worker
