#include "base/cancellation.h"

#include <poll.h>

#include <atomic>
#include <csignal>
#include <utility>
#include <vector>

#include "base/diagnostic.h"

namespace weir {
namespace {

std::atomic<bool> interrupted = false;
thread_local const Cancellation* cancellation = nullptr;

}  // namespace

bool IsCancelled() {
  return interrupted || (cancellation != nullptr && cancellation->IsOver());
}

void CancelAll() {
  interrupted = true;
}

void CatchInterrupts() {
  struct sigaction action {};
  action.sa_handler = [](int) { interrupted = true; };
  action.sa_flags = SA_RESTART;
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  // Under nohup a hang-up is ignored, and stays so.
  if (std::signal(SIGHUP, SIG_IGN) != SIG_IGN) sigaction(SIGHUP, &action, nullptr);
}

Cancellation::Cancellation(std::function<bool()> is_over)
    : is_over_(std::move(is_over)), outer_(std::exchange(cancellation, this)) {}

Cancellation::~Cancellation() {
  cancellation = outer_;
}

void ThrowIfCancelled() {
  if (IsCancelled()) throw Error::Interrupted();
}

void Sleep(std::chrono::milliseconds time) {
  WaitToReadAny({}, time);
}

std::optional<size_t> WaitToReadAny(std::span<const int> descriptors,
                                    std::chrono::milliseconds timeout) {
  std::vector<pollfd> wanted;
  for (const int descriptor : descriptors) wanted.push_back({descriptor, POLLIN, 0});
  if (!interrupted) poll(wanted.data(), wanted.size(), static_cast<int>(timeout.count()));
  ThrowIfCancelled();
  for (size_t i = 0; i < wanted.size(); ++i) {
    if (wanted[i].revents != 0) return i;
  }
  return std::nullopt;
}

bool WaitToRead(int descriptor, std::chrono::milliseconds timeout) {
  return WaitToReadAny({&descriptor, 1}, timeout).has_value();
}

}  // namespace weir
