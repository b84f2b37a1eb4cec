#include "exec/worker_pool.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "protocol/bytes.h"

namespace weir::exec {

std::shared_ptr<Worker> WorkerPool::Lease(const protocol::Settings& settings) {
  protocol::Settings alike = settings;
  alike.scratch.clear();
  const std::string kind = protocol::BytesOf(alike);
  std::unique_ptr<Worker> worker;
  {
    const std::lock_guard lock(mutex_);
    const auto found = std::ranges::find(idle_, kind, &decltype(idle_)::value_type::first);
    if (found != idle_.end()) {
      worker = std::move(found->second);
      idle_.erase(found);
    }
  }
  if (!worker || worker->HasEnded()) worker = std::make_unique<Worker>(settings);
  return {worker.release(), [this, kind, settings](Worker* lent) {
            std::unique_ptr<Worker> returned(lent);
            if (!returned->IsClean()) {
              returned.reset();  // It takes its scratch folder along.
              returned = std::make_unique<Worker>(settings);
            }
            TakeBack(kind, std::move(returned));
          }};
}

void WorkerPool::TakeBack(const std::string& kind, std::unique_ptr<Worker> worker) {
  try {
    worker->Start();
  } catch (const Error&) {
    return;  // Whoever next needs one is told why.
  }
  const std::lock_guard lock(mutex_);
  idle_.emplace_back(kind, std::move(worker));
  if (idle_.size() <= most_idle_) return;
  worker = std::move(idle_.front().second);  // It is stopped outside the lock.
  idle_.erase(idle_.begin());
}

std::optional<std::string> WorkerPool::Recall(const std::string& key) {
  const std::lock_guard lock(mutex_);
  for (const auto* answers : {&newer_, &older_}) {
    if (const auto found = answers->find(key); found != answers->end()) return found->second;
  }
  return std::nullopt;
}

void WorkerPool::Remember(const std::string& key, std::string value) {
  constexpr size_t kMostBytes = 16U << 20U;
  const std::lock_guard lock(mutex_);
  if (newer_bytes_ > kMostBytes) {
    older_ = std::exchange(newer_, {});
    newer_bytes_ = 0;
  }
  newer_bytes_ += key.size() + value.size();
  newer_[key] = std::move(value);
}

}  // namespace weir::exec
