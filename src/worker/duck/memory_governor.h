#pragma once

#include <duckdb.h>

#include <map>
#include <mutex>
#include <string>

namespace weir::worker {

// While all of an engine's connections only stream rows into files, it gets little memory and no
// threads of its own. DuckDB would otherwise cache every block that it writes, and a connection's
// thread would spin while another one stores its rows.
class MemoryGovernor {
 public:
  // A limit that the user set is left as it is.
  MemoryGovernor(duckdb_database database, bool has_memory_limit)
      : database_(database), has_memory_limit_(has_memory_limit) {}

  // The connection is about to run any kind of query.
  void AllowAnyQuery(const void* connection);
  // Until its next AllowAnyQuery, it only appends, with a few groups of rows and that much more
  // memory.
  void AllowOnlyAppends(const void* connection, size_t bytes = 0);
  // Until the next AllowAnyQuery, queries have one thread, and so a fraction of their buffers.
  // False when the engine has several connections.
  bool TryOneThread();
  void Forget(const void* connection);

 private:
  void Set(const std::string& statement) const;

  duckdb_database database_;
  bool has_memory_limit_;
  std::mutex mutex_;
  std::map<const void*, size_t> needs_;  // 0 for one that may run any query.
  bool has_one_thread_ = false;
  size_t limit_ = 0;  // 0 for DuckDB's own.
};

}  // namespace weir::worker
