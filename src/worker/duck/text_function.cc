#include "worker/duck/text_function.h"

#include "worker/duck/scalar_function.h"
#include "worker/duck/strings.h"

namespace weir::worker {
namespace {

void ApplyToChunk(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output) {
  try {
    const auto function =
        reinterpret_cast<TextFunction>(duckdb_scalar_function_get_extra_info(info));
    const StringColumn texts(chunk, 0);
    duckdb_vector_ensure_validity_writable(output);
    for (size_t row = 0; row < texts.size(); ++row) {
      if (texts.IsNull(row)) {
        duckdb_validity_set_row_invalid(duckdb_vector_get_validity(output), row);
        continue;
      }
      const std::string result = function(texts[row]);
      duckdb_vector_assign_string_element_len(output, row, result.data(), result.size());
    }
  } catch (const std::exception& error) {
    duckdb_scalar_function_set_error(info, error.what());
  }
}

}  // namespace

void RegisterTextFunction(duckdb_connection connection, const char* name, TextFunction function) {
  RegisterScalar(connection,
                 {name, {DUCKDB_TYPE_VARCHAR}, ApplyToChunk, reinterpret_cast<void*>(function)},
                 OwnedType(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR)));
}

}  // namespace weir::worker
