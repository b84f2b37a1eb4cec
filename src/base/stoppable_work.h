#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>

#include "base/cancellation.h"

namespace weir {

// Work that another thread can stop, by a key.
class StoppableWork {
 public:
  // While it lives, its thread is interrupted once Stop is called or a later one takes its key.
  class Entry {
   public:
    Entry(StoppableWork& work, std::string key);
    Entry(const Entry&) = delete;
    Entry& operator=(const Entry&) = delete;
    ~Entry();

    bool was_stopped() const { return stopped_; }

   private:
    friend class StoppableWork;
    StoppableWork& work_;
    std::string key_;
    std::atomic<bool> stopped_ = false;
    Cancellation cancellation_{[this] { return was_stopped(); }};
  };

  void Stop(const std::string& key);

 private:
  std::mutex mutex_;
  std::map<std::string, Entry*> entries_;
};

}  // namespace weir
