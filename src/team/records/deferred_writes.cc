#include "team/records/deferred_writes.h"

#include "base/diagnostic.h"
#include "base/log.h"

namespace weir::team {

bool DeferredWrites::Attempt(const Write& write) {
  try {
    write(*data_folder_.Connect());
    return true;
  } catch (const Error& error) {
    if (!is_blocked_.exchange(true)) Log("error", "records", {{"message", error.what()}});
    return false;
  }
}

void DeferredWrites::Make(Write write) {
  const std::shared_lock in_order(order_);
  if (!is_blocked_ && Attempt(write)) return;
  const std::lock_guard lock(waiting_mutex_);
  waiting_.push_back(std::move(write));
}

bool DeferredWrites::CatchUp() {
  const auto take_lock = [](SqliteDatabase& records) {
    const Transaction unused(records, Transaction::Kind::kWrite);
  };
  // Before the others are shut out, since it may wait long.
  if (!Attempt(take_lock)) return false;
  const std::unique_lock in_order(order_);
  for (; !waiting_.empty(); waiting_.pop_front()) {
    if (!Attempt(waiting_.front())) return false;
  }
  is_blocked_ = false;
  return true;
}

}  // namespace weir::team
