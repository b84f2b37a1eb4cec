#pragma once

#include <duckdb.h>

#include <optional>
#include <vector>

#include "worker/duck/connection.h"

namespace weir::worker {

// Learns a query's columns while DuckDB plans it, which saves planning it twice. DuckDB works out a
// constant condition on the thread that asks, and the watch's condition has the row's type in it.
class ColumnWatch {
 public:
  // The watched query gives its rows only if this accepts its columns.
  using Check = bool (*)(const std::vector<Column>&);

  explicit ColumnWatch(Check accepts);
  ColumnWatch(const ColumnWatch&) = delete;
  ColumnWatch& operator=(const ColumnWatch&) = delete;
  ~ColumnWatch();

  // Once for an engine.
  static void Register(duckdb_connection connection);
  static Statement Watched(const Statement& query);

  // Once that has run. Nothing if DuckDB did not say.
  const std::optional<std::vector<Column>>& columns() const { return columns_; }
  bool has_accepted() const { return has_accepted_; }

 private:
  static void See(duckdb_function_info info, duckdb_data_chunk chunk, duckdb_vector output);

  Check accepts_;
  std::optional<std::vector<Column>> columns_;
  bool has_accepted_ = false;
};

}  // namespace weir::worker
