#pragma once

#include <string>

#include "worker/duck/connection.h"

namespace weir::worker {

// Runs a statement over chunks, many at a time. To the statement they are the table appended_data,
// with the columns col1, col2 and so on.
class Appender {
 public:
  Appender(Connection& connection, std::string statement)
      : connection_(connection), statement_(std::move(statement)) {}

  // `bytes` is about what the chunk's strings take.
  void Append(const Chunk& chunk, size_t bytes);
  void Flush();

 private:
  static void Destroy(duckdb_appender* appender) { duckdb_appender_destroy(appender); }
  void Check(duckdb_state state);

  Connection& connection_;
  std::string statement_;
  Owned<duckdb_appender, Destroy> appender_;
  size_t bytes_ = 0;
};

}  // namespace weir::worker
