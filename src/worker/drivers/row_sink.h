#pragma once

#include <duckdb.h>

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "worker/drivers/source_column.h"
#include "worker/duck/connection.h"

namespace weir::worker {

// Gathers a driver's values, row by row from left to right, into DuckDB's chunks. Every method may
// throw JobError, which also is how a reader stops a driver.
class RowSink {
 public:
  // `bytes` is about what the chunk's strings take.
  using ChunkTaker = std::function<void(Chunk chunk, size_t bytes)>;

  // A negative `max_rows` is no limit.
  RowSink(ChunkTaker take, int64_t max_rows, std::optional<uint64_t> wanted = {})
      : take_(std::move(take)), max_rows_(max_rows), wanted_(wanted) {}

  // How many rows to ask the database for, if not for all; and the same as a clause, or empty.
  std::optional<uint64_t> wanted() const { return wanted_; }
  std::string Limit() const { return wanted_ ? " LIMIT " + std::to_string(*wanted_) : ""; }

  // Once, before any value, also for a result without rows.
  void Begin(std::vector<SourceColumn> columns);

  void Null();
  // A value that the column's type cannot hold, such as "NaN". It is NULL, and counted in a
  // warning.
  void Unheld(const std::string& what);
  // For a VARCHAR wire, which must be UTF-8, and for a BLOB.
  void Text(std::string_view text);
  template <class T>
  void Fixed(T value) {
    static_cast<T*>(data_[column_++])[row_] = value;
  }
  void EndRow();
  // Whole rows that are in DuckDB's form already.
  void AddChunk(Chunk chunk);

  // The rest is for the reader.
  void Flush();
  const std::vector<SourceColumn>& columns() const { return columns_; }
  // By column and by what they were.
  const std::map<std::pair<size_t, std::string>, uint64_t>& unheld() const { return unheld_; }

 private:
  void NewChunk();
  void Count(uint64_t rows);

  ChunkTaker take_;
  int64_t max_rows_;
  std::optional<uint64_t> wanted_;
  std::vector<SourceColumn> columns_;
  Chunk chunk_;
  std::vector<duckdb_vector> vectors_;
  std::vector<void*> data_;
  size_t column_ = 0;
  size_t row_ = 0;
  size_t bytes_ = 0;
  uint64_t rows_ = 0;
  std::map<std::pair<size_t, std::string>, uint64_t> unheld_;
};

}  // namespace weir::worker
