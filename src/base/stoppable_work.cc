#include "base/stoppable_work.h"

#include <utility>

namespace weir {

StoppableWork::Entry::Entry(StoppableWork& work, std::string key)
    : work_(work), key_(std::move(key)) {
  const std::lock_guard lock(work_.mutex_);
  if (Entry* earlier = std::exchange(work_.entries_[key_], this)) earlier->stopped_ = true;
}

StoppableWork::Entry::~Entry() {
  const std::lock_guard lock(work_.mutex_);
  const auto current = work_.entries_.find(key_);
  if (current != work_.entries_.end() && current->second == this) work_.entries_.erase(current);
}

void StoppableWork::Stop(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = entries_.find(key); found != entries_.end())
    found->second->stopped_ = true;
}

}  // namespace weir
