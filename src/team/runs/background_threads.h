#pragma once

#include <atomic>
#include <functional>
#include <list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

#include "base/cancellation.h"

namespace weir {

// Work that another thread can stop, by a key.
class Stoppers {
 public:
  // While it lives, its thread is interrupted once Stop is called or a later one takes its key.
  class Watch {
   public:
    Watch(Stoppers& stoppers, std::string key);
    Watch(const Watch&) = delete;
    Watch& operator=(const Watch&) = delete;
    ~Watch();

    bool was_stopped() const { return stopped_; }

   private:
    friend class Stoppers;
    Stoppers& stoppers_;
    std::string key_;
    std::atomic<bool> stopped_ = false;
    Cancellation cancellation_{[this] { return was_stopped(); }};
  };

  void Stop(const std::string& key);

 private:
  std::mutex mutex_;
  std::map<std::string, Watch*> watches_;
};

// Threads for work that outlasts its request. It waits for them when it goes.
class Background {
 public:
  explicit Background(Stoppers& stoppers) : stoppers_(stoppers) {}

  // Returns once the work can be stopped by its key. Throws kBusy when there is too much.
  void Start(const std::string& key, std::function<void()> work);
  size_t Count();

 private:
  struct Thread {
    std::atomic<bool> has_ended = false;
    std::jthread thread;
  };

  Stoppers& stoppers_;
  std::mutex mutex_;
  std::list<Thread> threads_;
};

}  // namespace weir
