#pragma once

#include <memory>
#include <string>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/diagnostic.h"
#include "team/caller.h"
#include "team/runs/fair_queue.h"

namespace weir::team {

// A slot in a queue, and a limit to the time in it.
class QueueSlot {
 public:
  QueueSlot(FairQueue& queue, const std::string& owner, int64_t seconds);

  // `error` itself, unless it is the interrupt of this slot's limit.
  Error Explain(const Error& error) const;

 private:
  std::shared_ptr<void> slot_;
  int64_t seconds_;
  Stopwatch stopwatch_;
  Cancellation deadline_{[this] { return stopwatch_.Milliseconds() >= seconds_ * 1000; }};
};

// Calls `work` once the caller has a slot, and stops it at the server's limit for that queue.
template <class Work>
auto WithQueueSlot(FairQueue& queue, const Caller& caller, const Work& work) {
  const commands::TeamSettings& settings = caller.team.settings;
  const QueueSlot slot(queue, caller.user.id,
                       &queue == &caller.team.runs ? settings.run_seconds : settings.query_seconds);
  try {
    return work();
  } catch (const Error& error) {
    throw slot.Explain(error);
  }
}

}  // namespace weir::team
