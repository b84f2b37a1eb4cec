#include "worker/duck/parallel_scan.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <mutex>

#include "worker/duck/scalar_function.h"

namespace weir::worker {
namespace {

constexpr auto kScannedTypes = std::to_array<ScannedType>({
    {"BIGINT", DUCKDB_TYPE_BIGINT},
    {"DECIMAL(18,1)", DUCKDB_TYPE_DECIMAL, 1},
    {"DECIMAL(18,2)", DUCKDB_TYPE_DECIMAL, 2},
    {"DECIMAL(18,3)", DUCKDB_TYPE_DECIMAL, 3},
    {"DECIMAL(18,4)", DUCKDB_TYPE_DECIMAL, 4},
    {"DATE", DUCKDB_TYPE_DATE},
    {"TIMESTAMP", DUCKDB_TYPE_TIMESTAMP},
    {"BOOLEAN", DUCKDB_TYPE_BOOLEAN},
});

// SQL names a scan by a number, so that no query can pass an address.
struct OpenScans {
  static inline std::mutex mutex;
  static inline std::map<int64_t, const ParallelScan*> by_id;
  static inline int64_t last_id = 0;

  static const ParallelScan& Find(int64_t id) {
    const std::lock_guard lock(mutex);
    return *by_id.at(id);
  }
};

int64_t NumberArgument(duckdb_data_chunk chunk) {
  return *static_cast<int64_t*>(duckdb_vector_get_data(duckdb_data_chunk_get_vector(chunk, 0)));
}

// One number names the scan and the field, since DuckDB repeats each argument for each row.
constexpr int64_t kMostFieldsOfScan = 1 << 20;

}  // namespace

ParallelScan::ParallelScan(ChunkVisitor visit, FieldConverter convert)
    : visit_(std::move(visit)), convert_(std::move(convert)) {
  const std::lock_guard lock(OpenScans::mutex);
  id_ = ++OpenScans::last_id;
  OpenScans::by_id[id_] = this;
}

ParallelScan::~ParallelScan() {
  const std::lock_guard lock(OpenScans::mutex);
  OpenScans::by_id.erase(id_);
}

std::string ParallelScan::Condition() const {
  return fmt::format("weir_scan({}, *COLUMNS(*))", id_);
}

std::string ParallelScan::Converted(size_t field, std::string_view type) const {
  const auto* found = std::ranges::find(kScannedTypes, type, &ScannedType::name);
  if (found == kScannedTypes.end()) return {};
  return fmt::format("weir_scan_{}({}, c{})", found - kScannedTypes.begin(),
                     id_ * kMostFieldsOfScan + static_cast<int64_t>(field), field);
}

void ParallelScan::Run(Connection& connection, const std::string& source) const {
  connection.Execute(fmt::format("SELECT bool_and({}) FROM {}", Condition(), source));
}

void ParallelScan::VisitChunk(duckdb_function_info info, duckdb_data_chunk chunk,
                              duckdb_vector output) try {
  std::vector<StringColumn> columns;
  for (size_t i = 1; i < duckdb_data_chunk_get_column_count(chunk); ++i)
    columns.emplace_back(chunk, i);
  std::fill_n(static_cast<bool*>(duckdb_vector_get_data(output)), duckdb_data_chunk_get_size(chunk),
              true);
  OpenScans::Find(NumberArgument(chunk)).visit_(columns);
} catch (const std::exception& error) {
  duckdb_scalar_function_set_error(info, error.what());
}

void ParallelScan::ConvertChunk(duckdb_function_info info, duckdb_data_chunk chunk,
                                duckdb_vector output) try {
  const int64_t place = NumberArgument(chunk);
  const auto& type = *static_cast<const ScannedType*>(duckdb_scalar_function_get_extra_info(info));
  const StringColumn texts(chunk, 1);
  const bool is_converted = OpenScans::Find(place / kMostFieldsOfScan)
                                .convert_(static_cast<size_t>(place % kMostFieldsOfScan), texts,
                                          type, duckdb_vector_get_data(output));
  if (is_converted && !texts.MayHaveNulls()) return;
  duckdb_vector_ensure_validity_writable(output);
  uint64_t* validity = duckdb_vector_get_validity(output);
  for (size_t row = 0; row < texts.size(); ++row) {
    if (!is_converted || texts.IsNull(row)) validity[row / 64] &= ~(uint64_t{1} << (row % 64));
  }
} catch (const std::exception& error) {
  duckdb_scalar_function_set_error(info, error.what());
}

void RegisterParallelScan(duckdb_connection connection) {
  RegisterScalar(connection,
                 {"weir_scan", {DUCKDB_TYPE_BIGINT}, ParallelScan::VisitChunk, nullptr, true},
                 OwnedType(duckdb_create_logical_type(DUCKDB_TYPE_BOOLEAN)));
  for (const ScannedType& type : kScannedTypes) {
    const OwnedType result(type.id == DUCKDB_TYPE_DECIMAL
                               ? duckdb_create_decimal_type(18, type.scale)
                               : duckdb_create_logical_type(type.id));
    const std::string name = fmt::format("weir_scan_{}", &type - kScannedTypes.begin());
    RegisterScalar(connection,
                   {name, {DUCKDB_TYPE_BIGINT}, ParallelScan::ConvertChunk, &type, true}, result);
  }
}

}  // namespace weir::worker
