#include "exec/side_jobs.h"

#include <algorithm>

namespace weir::exec {

const SideJobs::Answer& SideJobs::Get(const std::string& key,
                                      const std::function<protocol::Job()>& make) {
  if (const auto known = answers_.find(key); known != answers_.end()) return known->second;
  if (waits_) {
    Answer answer{make()};
    const auto keep = [&](Rows batch) {
      std::ranges::move(batch.rows, std::back_inserter(answer.rows));
    };
    answer.reply = worker_().Call(answer.job, keep).body;
    return answers_[key] = std::move(answer);
  }
  if (!unanswered_.contains(key)) {
    unanswered_.emplace(key, Answer{make()});
    queued_.push_back(key);
    StartQueued();
  }
  throw NotReady{key};
}

void SideJobs::SetWaits(bool waits) {
  waits_ = waits;
  // Only an interrupted run leaves any, and it has stopped the worker.
  unanswered_.clear();
  queued_.clear();
  running_.clear();
}

std::optional<std::string> SideJobs::Take(protocol::Reply reply) {
  std::string key = running_.at(reply.id);
  Answer& answer = unanswered_.at(key);
  if (Rows* batch = std::get_if<Rows>(&reply.body)) {
    std::ranges::move(batch->rows, std::back_inserter(answer.rows));
    return std::nullopt;
  }
  running_.erase(reply.id);
  answer.reply = std::move(reply.body);
  // Another job may have taken the worker's memory, or its life. It is then made anew, once.
  const bool is_repeated = answer.failure() != nullptr && answer.failure()->out_of_memory &&
                           repeated_.insert(key).second;
  if (!is_repeated) answers_[key] = std::move(answer);
  unanswered_.erase(key);
  StartQueued();
  return key;
}

void SideJobs::StartQueued() {
  constexpr size_t kMostAtOnce = 4;  // For a confined worker, each is a process.
  for (; !queued_.empty() && running_.size() < kMostAtOnce; queued_.pop_front())
    running_[worker_().Submit(unanswered_.at(queued_.front()).job, true)] = queued_.front();
}

}  // namespace weir::exec
