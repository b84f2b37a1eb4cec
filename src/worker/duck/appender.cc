#include "worker/duck/appender.h"

#include <deque>

namespace weir::worker {

void Appender::Check(duckdb_state state) {
  if (state != DuckDBSuccess) Fail(duckdb_appender_error(appender_.handle), statement_);
}

void Appender::Append(const Chunk& chunk, size_t bytes) {
  constexpr size_t kMostBytes = 8U << 20U;
  const size_t columns = duckdb_data_chunk_get_column_count(chunk->handle);
  if (appender_.handle == nullptr) {
    std::deque<Owned<duckdb_logical_type, duckdb_destroy_logical_type>> owned;
    std::vector<duckdb_logical_type> types;
    for (size_t i = 0; i < columns; ++i) {
      duckdb_vector vector = duckdb_data_chunk_get_vector(chunk->handle, i);
      types.push_back(owned.emplace_back(duckdb_vector_get_column_type(vector)).handle);
    }
    Check(duckdb_appender_create_query(connection_.connection_, statement_.c_str(), columns,
                                       types.data(), nullptr, nullptr, &appender_.handle));
  }
  // Some blocks for each column, and room for values that are very long.
  connection_.engine().governor().AllowOnlyAppends(
      &connection_, (static_cast<size_t>(columns) << 20U) + 4 * bytes);
  Check(duckdb_append_data_chunk(appender_.handle, chunk->handle));
  bytes_ += bytes + columns * duckdb_data_chunk_get_size(chunk->handle) * sizeof(duckdb_string_t);
  if (bytes_ > kMostBytes) Flush();
}

void Appender::Flush() {
  if (appender_.handle != nullptr) Check(duckdb_appender_flush(appender_.handle));
  bytes_ = 0;
}

}  // namespace weir::worker
