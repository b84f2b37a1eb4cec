#include "worker/duck/memory_governor.h"

#include <fmt/core.h>

#include <utility>

#include "worker/duck/owned.h"

namespace weir::worker {

// On a connection of its own, so that a limit that cannot be met yet ends nobody's transaction.
void MemoryGovernor::Set(const std::string& statement) const {
  Owned<duckdb_connection, duckdb_disconnect> connection;
  if (duckdb_connect(database_, &connection.handle) != DuckDBSuccess) return;
  duckdb_query(connection.handle, statement.c_str(), nullptr);
}

void MemoryGovernor::AllowAnyQuery(const void* connection) {
  const std::lock_guard lock(mutex_);
  needs_[connection] = 0;
  if (std::exchange(has_one_thread_, false)) Set("RESET threads");
  if (limit_ == 0) return;
  limit_ = 0;
  Set("RESET threads; RESET write_buffer_row_group_count");
  // RESET alone changes the setting, and not the buffer pool.
  if (!has_memory_limit_)
    Set("RESET memory_limit; SET memory_limit = current_setting('memory_limit')");
}

void MemoryGovernor::AllowOnlyAppends(const void* connection, size_t bytes) {
  // Never less, even before the first row: the statement that lifts the limit runs under it.
  constexpr size_t kGroupsOfRows = size_t{128} << 20U;
  const std::lock_guard lock(mutex_);
  needs_[connection] = std::max(needs_[connection], kGroupsOfRows + bytes);
  size_t total = 0;
  for (const auto& [other, need] : needs_) {
    if (need == 0) return;
    total += need;
  }
  if (total <= limit_) return;
  if (limit_ == 0) Set("SET threads = 1; SET write_buffer_row_group_count = 1");
  limit_ = total;
  if (!has_memory_limit_) Set(fmt::format("SET memory_limit = '{}B'", total));
}

bool MemoryGovernor::TryOneThread() {
  const std::lock_guard lock(mutex_);
  if (needs_.size() > 1) return false;
  Set("SET threads = 1");
  has_one_thread_ = true;
  return true;
}

void MemoryGovernor::Forget(const void* connection) {
  const std::lock_guard lock(mutex_);
  needs_.erase(connection);
}

}  // namespace weir::worker
