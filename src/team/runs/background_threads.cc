#include "team/runs/background_threads.h"

#include <semaphore>

#include "base/diagnostic.h"
#include "base/log.h"

namespace weir {

Stoppers::Watch::Watch(Stoppers& stoppers, std::string key)
    : stoppers_(stoppers), key_(std::move(key)) {
  const std::lock_guard lock(stoppers_.mutex_);
  if (Watch* earlier = std::exchange(stoppers_.watches_[key_], this)) earlier->stopped_ = true;
}

Stoppers::Watch::~Watch() {
  const std::lock_guard lock(stoppers_.mutex_);
  const auto current = stoppers_.watches_.find(key_);
  if (current != stoppers_.watches_.end() && current->second == this)
    stoppers_.watches_.erase(current);
}

void Stoppers::Stop(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (const auto found = watches_.find(key); found != watches_.end())
    found->second->stopped_ = true;
}

void Background::Start(const std::string& key, std::function<void()> work) {
  constexpr size_t kMostThreads = 2000;
  if (Count() >= kMostThreads)
    throw Error::Coded(kBusy, "too much work is waiting on the server", "try again in a moment");
  const auto is_watched = std::make_shared<std::binary_semaphore>(0);
  std::unique_lock lock(mutex_);
  Thread& entry = threads_.emplace_back();
  entry.thread = std::jthread([this, &entry, key, is_watched, work = std::move(work)] {
    try {
      const Stoppers::Watch watch(stoppers_, key);
      is_watched->release();
      work();
    } catch (const std::exception& error) {
      Log("error", "background", {{"message", error.what()}});
    }
    entry.has_ended = true;
  });
  lock.unlock();
  is_watched->acquire();
}

size_t Background::Count() {
  const std::lock_guard lock(mutex_);
  threads_.remove_if([](const Thread& entry) { return entry.has_ended.load(); });
  return threads_.size();
}

}  // namespace weir
