#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "exec/worker_process.h"

namespace weir::exec {

// Started workers, for a program that stays, and the answers that they have given. Any thread may
// use it.
class WorkerPool {
 public:
  explicit WorkerPool(size_t most_idle = 3) : most_idle_(most_idle) {}

  // An idle worker with these settings, or a new one. It comes back when the last copy goes.
  std::shared_ptr<Worker> Lease(const protocol::Settings& settings);

  // Small answers, of which the oldest are forgotten.
  std::optional<std::string> Recall(const std::string& key);
  void Remember(const std::string& key, std::string value);

 private:
  void TakeBack(const std::string& kind, std::unique_ptr<Worker> worker);

  size_t most_idle_;
  std::mutex mutex_;
  std::vector<std::pair<std::string, std::unique_ptr<Worker>>> idle_;  // Oldest first.
  std::map<std::string, std::string> newer_;
  std::map<std::string, std::string> older_;
  size_t newer_bytes_ = 0;
};

}  // namespace weir::exec
