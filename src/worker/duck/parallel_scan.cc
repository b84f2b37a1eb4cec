#include "worker/duck/parallel_scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <mutex>

#include "worker/duck/owned.h"

namespace weir {
namespace {

// SQL names a visitor by a number, so that no query can pass an address.
struct Visitors {
  static inline std::mutex mutex;
  static inline std::map<int64_t, const ChunkVisitor*> by_id;
  static inline int64_t last_id = 0;

  static const ChunkVisitor& Find(int64_t id) {
    const std::lock_guard lock(mutex);
    return *by_id.at(id);
  }
};

void VisitChunk(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output) {
  try {
    std::vector<StringColumn> columns;
    for (size_t i = 1; i < duckdb_data_chunk_get_column_count(chunk); ++i)
      columns.emplace_back(chunk, i);
    std::fill_n(static_cast<bool*>(duckdb_vector_get_data(output)),
                duckdb_data_chunk_get_size(chunk), true);
    Visitors::Find (*static_cast<int64_t*>(
        duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0))))(columns);
  } catch (const std::exception& error) {
    duckdb_scalar_function_set_error(info, error.what());
  }
}

}  // namespace

ParallelScan::ParallelScan(ChunkVisitor visit) : visit_(std::move(visit)) {
  const std::lock_guard lock(Visitors::mutex);
  id_ = ++Visitors::last_id;
  Visitors::by_id[id_] = &visit_;
}

ParallelScan::~ParallelScan() {
  const std::lock_guard lock(Visitors::mutex);
  Visitors::by_id.erase(id_);
}

std::string ParallelScan::Condition() const {
  return fmt::format("weir_scan({}, *COLUMNS(*))", id_);
}

void ParallelScan::Run(Connection& connection, const std::string& source) const {
  connection.Execute(fmt::format("SELECT bool_and({}) FROM {}", Condition(), source));
}

void RegisterParallelScan(duckdb_connection connection) {
  using OwnedType = Owned<duckdb_logical_type, duckdb_destroy_logical_type>;
  const OwnedType id(duckdb_create_logical_type(DUCKDB_TYPE_BIGINT));
  const OwnedType text(duckdb_create_logical_type(DUCKDB_TYPE_VARCHAR));
  const OwnedType boolean(duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN));
  const Owned<duckdb_scalar_function, duckdb_destroy_scalar_function> function(
      duckdb_create_scalar_function());
  duckdb_scalar_function_set_name(function.handle, "weir_scan");
  duckdb_scalar_function_add_parameter(function.handle, id.handle);
  duckdb_scalar_function_set_varargs(function.handle, text.handle);
  duckdb_scalar_function_set_return_type(function.handle, boolean.handle);
  duckdb_scalar_function_set_special_handling(function.handle);
  duckdb_scalar_function_set_volatile(function.handle);
  duckdb_scalar_function_set_function(function.handle, VisitChunk);
  if (duckdb_register_scalar_function(connection, function.handle) != DuckDBSuccess) {
    throw JobError("cannot add Weir's function to DuckDB");
  }
}

}  // namespace weir
