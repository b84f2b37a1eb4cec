#pragma once

#include <chrono>
#include <functional>
#include <optional>
#include <span>

// Work is cancelled by a signal, or by its thread's own conditions. It finds out when it waits.

namespace weir {

// From here on, SIGINT, SIGTERM and SIGHUP cancel all work instead of ending the process.
void CatchInterrupts();
// Whether this thread's work is cancelled.
bool IsCancelled();
// As if one of those signals had arrived.
void CancelAll();

// While it lives, this thread's work is also cancelled once `is_over` says so.
class Cancellation {
 public:
  explicit Cancellation(std::function<bool()> is_over);
  Cancellation(const Cancellation&) = delete;
  Cancellation& operator=(const Cancellation&) = delete;
  ~Cancellation();

  bool IsOver() const { return is_over_() || (outer_ != nullptr && outer_->IsOver()); }

 private:
  std::function<bool()> is_over_;
  const Cancellation* outer_;
};

// Each of these throws Error::Interrupted once this thread's work is cancelled.
void ThrowIfCancelled();
void Sleep(std::chrono::milliseconds time);
// Waits until `descriptor` can be read (true) or the time is up (false).
bool WaitToRead(int descriptor, std::chrono::milliseconds timeout);
// The same, with the index of one that can be read.
std::optional<size_t> WaitToReadAny(std::span<const int> descriptors,
                                    std::chrono::milliseconds timeout);

}  // namespace weir
