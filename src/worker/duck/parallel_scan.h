#pragma once

#include <functional>
#include <span>
#include <string>

#include "worker/duck/connection.h"
#include "worker/duck/strings.h"

namespace weir {

using ChunkVisitor = std::function<void(std::span<const StringColumn>)>;

// Shows rows whose columns are VARCHAR to a visitor: a chunk at a time, on DuckDB's own threads, in
// no order. A streamed result would be parsed by one thread alone.
class ParallelScan {
 public:
  explicit ParallelScan(ChunkVisitor visit);
  ParallelScan(const ParallelScan&) = delete;
  ParallelScan& operator=(const ParallelScan&) = delete;
  ~ParallelScan();

  // SQL that is true, and shows each row for which it is evaluated.
  std::string Condition() const;
  // Shows every row of `source`, which may follow FROM.
  void Run(Connection& connection, const std::string& source) const;

 private:
  ChunkVisitor visit_;
  int64_t id_;
};

// Adds the SQL function that does it. Once for an engine.
void RegisterParallelScan(duckdb_connection connection);

}  // namespace weir
