#include "team/runs/fair_queue.h"

#include <algorithm>

#include "base/cancellation.h"
#include "base/diagnostic.h"

namespace weir::team {

std::shared_ptr<void> FairQueue::Wait(const std::string& owner) {
  std::unique_lock lock(mutex_);
  if (waiting_.size() >= shape_.most_waiting ||
      static_cast<size_t>(std::ranges::count(waiting_, owner)) >= shape_.most_waiting_each) {
    throw Error::Coded(kBusy, "too much work is waiting on the server", "try again in a moment");
  }
  const auto place = waiting_.insert(waiting_.end(), owner);
  const auto may_start = [&](const std::string& one) {
    return running_.count(one) < shape_.slots_each;
  };
  const auto is_next = [&] {
    return running_.size() < shape_.slots && std::ranges::find_if(waiting_, may_start) == place;
  };
  const auto leave = [&] {
    waiting_.erase(place);
    changed_.notify_all();
  };
  try {
    while (!changed_.wait_for(lock, std::chrono::milliseconds(50), is_next)) ThrowIfCancelled();
  } catch (const Error&) {
    leave();
    throw;
  }
  leave();
  return {nullptr, [this, slot = running_.insert(owner)](void*) {
            const std::lock_guard again(mutex_);
            running_.erase(slot);
            changed_.notify_all();
          }};
}

FairQueue::Depth FairQueue::depth() const {
  const std::lock_guard lock(mutex_);
  return {running_.size(), waiting_.size(), shape_.slots};
}

}  // namespace weir::team
