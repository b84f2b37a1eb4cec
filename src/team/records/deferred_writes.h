#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <mutex>
#include <shared_mutex>

#include "team/records/data_folder.h"

namespace weir::team {

// Writes to the records that nobody would repeat if they failed, such as the end of a run. While
// the database is full or locked they wait here, in order.
class DeferredWrites {
 public:
  // It must be safe to call again after it has thrown.
  using Write = std::function<void(SqliteDatabase&)>;

  explicit DeferredWrites(DataFolder& data_folder) : data_folder_(data_folder) {}

  // Makes it now, if that can be done.
  void Make(Write write);
  // Makes those that wait, once those under way have ended. False if the database cannot be
  // written. For a timer.
  bool CatchUp();
  bool is_blocked() const { return is_blocked_; }

 private:
  bool Attempt(const Write& write);

  DataFolder& data_folder_;
  std::shared_mutex order_;  // CatchUp holds it alone.
  std::mutex waiting_mutex_;
  std::deque<Write> waiting_;
  std::atomic<bool> is_blocked_ = false;
};

}  // namespace weir::team
