#pragma once

#include <functional>
#include <span>
#include <string>

#include "worker/duck/connection.h"
#include "worker/duck/strings.h"

namespace weir::worker {

using ChunkVisitor = std::function<void(std::span<const StringColumn>)>;

// A type that a scan can give without a cast.
struct ScannedType {
  std::string_view name;
  duckdb_type id;
  uint8_t scale = 0;
};

// Writes the values of a field into the data of a vector of that type, or returns false.
using FieldConverter = std::function<bool(size_t field, const StringColumn& texts,
                                          const ScannedType& type, void* data)>;

// Shows rows whose columns are VARCHAR to a visitor: a chunk at a time, on DuckDB's own threads, in
// no order. A streamed result would be parsed by one thread alone.
class ParallelScan {
 public:
  explicit ParallelScan(ChunkVisitor visit, FieldConverter convert = {});
  ParallelScan(const ParallelScan&) = delete;
  ParallelScan& operator=(const ParallelScan&) = delete;
  ~ParallelScan();

  // SQL that is true, and shows each row for which it is evaluated.
  std::string Condition() const;
  // SQL for what the converter makes of the column cN, which is NULL in a chunk where it fails.
  // Empty for a type that it cannot give.
  std::string Converted(size_t field, std::string_view type) const;
  // Shows every row of `source`, which may follow FROM.
  void Run(Connection& connection, const std::string& source) const;

 private:
  friend void RegisterParallelScan(duckdb_connection connection);

  static void VisitChunk(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output);
  static void ConvertChunk(duckdb_function_info info, duckdb_data_chunk chunk,
                           duckdb_vector output);

  ChunkVisitor visit_;
  FieldConverter convert_;
  int64_t id_;
};

// Adds the SQL functions that do it. Once for an engine.
void RegisterParallelScan(duckdb_connection connection);

}  // namespace weir::worker
