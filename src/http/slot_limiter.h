#pragma once

#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace weir::http {

// A number of places, of which one holder may take only a few. Nobody waits for one.
class SlotLimiter {
 public:
  SlotLimiter(size_t most, size_t most_each) : most_(most), most_each_(most_each) {}

  // Null if there is none for this holder. The place is free again when the last copy goes.
  std::shared_ptr<void> Take(const std::string& holder) {
    const std::lock_guard lock(mutex_);
    if (holders_.size() >= most_ || holders_.count(holder) >= most_each_) return nullptr;
    return {this, [this, place = holders_.insert(holder)](void*) {
              const std::lock_guard again(mutex_);
              holders_.erase(place);
            }};
  }

 private:
  const size_t most_;
  const size_t most_each_;
  std::mutex mutex_;
  std::multiset<std::string> holders_;
};

}  // namespace weir::http
