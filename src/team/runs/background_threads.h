#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "base/stoppable_work.h"

namespace weir::team {

// Threads for work that outlasts its request. It waits for them when it goes.
class BackgroundThreads {
 public:
  explicit BackgroundThreads(StoppableWork& stoppable) : stoppable_(stoppable) {}

  // Returns once the work can be stopped by its key. Throws kBusy when there is too much.
  void Start(const std::string& key, std::function<void()> work);
  size_t Count();

 private:
  struct Thread {
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  StoppableWork& stoppable_;
  std::mutex mutex_;
  std::list<Thread> threads_;
};

}  // namespace weir::team
