#pragma once

#include <condition_variable>
#include <list>
#include <memory>
#include <mutex>
#include <set>
#include <string>

namespace weir::team {

// Lets a few work at once, in the order in which they came. One owner holds only some of the slots,
// and so cannot keep the others out.
class FairQueue {
 public:
  struct Shape {
    size_t slots = 1;
    size_t slots_each = 1;
    size_t most_waiting = 0;
    size_t most_waiting_each = 0;
  };
  struct Depth {
    size_t running = 0;
    size_t waiting = 0;
    size_t slots = 0;
  };

  explicit FairQueue(const Shape& shape) : shape_(shape) {}

  // The slot is free again when the last copy goes. Heeds an interrupt, and throws kBusy at once
  // when too many wait.
  std::shared_ptr<void> Wait(const std::string& owner);
  Depth depth() const;

 private:
  const Shape shape_;
  mutable std::mutex mutex_;
  std::condition_variable changed_;
  std::multiset<std::string> running_;
  std::list<std::string> waiting_;
};

}  // namespace weir::team
