#include "team/runs/queue_slot.h"

#include "base/text.h"

namespace weir::team {

QueueSlot::QueueSlot(FairQueue& queue, const std::string& owner, int64_t seconds)
    : slot_(queue.Wait(owner)), seconds_(seconds) {}

Error QueueSlot::Explain(const Error& error) const {
  if (error.kind() != Error::Kind::kInterrupted || stopwatch_.Milliseconds() < seconds_ * 1000)
    return error;
  return {Error::Kind::kFailed,
          {Diagnose("timeout", {},
                    "it was stopped at the server's limit of " +
                        Counted(static_cast<uint64_t>(seconds_), "second"))}};
}

}  // namespace weir::team
