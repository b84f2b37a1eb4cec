#include "team/runs/background_threads.h"

#include <memory>
#include <semaphore>

#include "base/diagnostic.h"
#include "base/log.h"

namespace weir::team {

void BackgroundThreads::Start(const std::string& key, std::function<void()> work) {
  constexpr size_t kMostThreads = 2000;
  if (Count() >= kMostThreads)
    throw Error::Coded(kBusy, "too much work is waiting on the server", "try again in a moment");
  const auto is_watched = std::make_shared<std::binary_semaphore>(0);
  std::unique_lock lock(mutex_);
  Thread& entry = threads_.emplace_back();
  entry.thread = std::jthread([this, &entry, key, is_watched, work = std::move(work)] {
    try {
      const StoppableWork::Entry stoppable(stoppable_, key);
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

size_t BackgroundThreads::Count() {
  const std::lock_guard lock(mutex_);
  threads_.remove_if([](const Thread& entry) { return entry.has_ended.load(); });
  return threads_.size();
}

}  // namespace weir::team
