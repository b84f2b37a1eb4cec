#include "worker/duck/in_parallel.h"

#include <algorithm>
#include <exception>
#include <thread>

namespace weir::worker {

void ForEachInParallel(Connection& connection, size_t count,
                       const std::function<void(Connection&, size_t)>& step) {
  std::atomic<size_t> next = 0;
  std::mutex mutex;
  std::exception_ptr error;
  const auto work = [&](bool is_first) {
    try {
      std::optional<Connection> own;
      if (!is_first) own.emplace(connection.engine());
      for (size_t i = next++; i < count; i = next++) step(own ? *own : connection, i);
    } catch (...) {
      next = count;
      const std::lock_guard lock(mutex);
      if (!error) error = std::current_exception();
    }
  };
  {
    std::vector<std::jthread> threads;
    static const size_t cores = std::clamp(std::thread::hardware_concurrency(), 1U, 8U);
    for (size_t i = 1; i < std::min(cores, count); ++i) threads.emplace_back(work, false);
    work(true);
  }
  if (error) std::rethrow_exception(error);
}

}  // namespace weir::worker
