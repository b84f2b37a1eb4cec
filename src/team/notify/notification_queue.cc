#include "team/notify/notification_queue.h"

#include <fcntl.h>
#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/diagnostic.h"
#include "base/files.h"
#include "base/log.h"
#include "base/text.h"

namespace weir::team {
namespace {

std::chrono::steady_clock::time_point AfterPause(int failures) {
  constexpr int kLongestPause = 6;  // As a power of two seconds.
  return std::chrono::steady_clock::now() +
         std::chrono::seconds(1 << std::min(failures - 1, kLongestPause));
}

NotificationQueue::Outcome OutcomeOfStatus(long status) {
  using enum NotificationQueue::Outcome::Kind;
  if (status < 300) return {};
  const bool is_down = status == 408 || status == 429 || (status >= 502 && status <= 504);
  const auto kind = status >= 500 ? kFailed : kRefused;
  return {is_down ? kDown : kind, fmt::format("the receiver answered {}", status)};
}

}  // namespace

NotificationQueue::~NotificationQueue() {
  is_closing_ = true;
  std::unique_lock lock(mutex_);
  const auto is_empty = [&] { return entries_.empty(); };
  if (!changed_.wait_for(lock, std::chrono::seconds(2), is_empty))
    LogWarning("dropped " + Counted(entries_.size(), "message") + " at the stop");
  is_closed_ = true;
  changed_.notify_all();
}

void NotificationQueue::LogWarning(const std::string& message) const {
  Log("warning", name_, {{"message", message}});
}

void NotificationQueue::Post(Notification notification) {
  constexpr size_t kMostBytes = size_t{32} << 20U;
  const std::lock_guard lock(mutex_);
  if (bytes_ > kMostBytes) return LogWarning("dropped a message, since 32 MB of them are waiting");
  const size_t bytes = notification.body.size() + notification.held_bytes;
  bytes_ += bytes;
  entries_.push_back({std::move(notification), bytes});
  changed_.notify_all();
}

void NotificationQueue::Complete(Notification& notification) const {
  constexpr int64_t kMostMilliseconds = 60'000;
  const std::function<std::string()> complete = std::exchange(notification.complete, {});
  if (!complete || is_closing_) return;
  try {
    const Cancellation limit([this, since = Stopwatch()] {
      return is_closing_ || since.Milliseconds() > kMostMilliseconds;
    });
    notification.body = complete();
  } catch (const std::exception& error) {
    LogWarning(fmt::format("a message goes without its details: {}", error.what()));
  }
}

NotificationQueue::Outcome NotificationQueue::Deliver(const Notification& notification) const {
  Outcome outcome;
  try {
    if (notification.file.empty()) {
      WebRequest request{notification.url, {"Content-Type: application/json"}, notification.body};
      if (!notification.token.empty())
        request.headers.push_back("Authorization: Bearer " + notification.token);
      request.is_over = [this] { return is_closed_.load(); };
      outcome = OutcomeOfStatus(SendWebRequest(request).status);
    } else {
      File::Open(notification.file, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK)
          .Write(notification.body + "\n");
    }
  } catch (const Error& error) {
    outcome = {Outcome::Kind::kDown, error.what()};
  }
  if (!outcome.problem.empty()) LogWarning(outcome.problem);
  if (notification.on_attempt) notification.on_attempt(outcome.problem);
  return outcome;
}

NotificationQueue::Entries::iterator NotificationQueue::Next() {
  constexpr int kAttemptsInOrder = 3;
  const Moment now = std::chrono::steady_clock::now();
  std::set<std::string_view> held;
  auto next = entries_.begin();
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (held.contains(entry->notification.subject)) continue;
    if (entry->due <= now) return entry;
    if (entry->due < next->due) next = entry;
    if (entry->failures < kAttemptsInOrder) held.insert(entry->notification.subject);
  }
  return next;
}

void NotificationQueue::RecordAttempt(Entries::iterator entry, const Outcome& outcome) {
  using enum Outcome::Kind;
  if (outcome.kind == kDown && receivers_ == Receivers::kOne) {
    resumes_ = AfterPause(++times_down_);
    return;
  }
  times_down_ = 0;
  const bool may_pass = outcome.kind == kFailed || outcome.kind == kDown;
  if (may_pass && ++entry->failures < most_attempts_) {
    entry->due = AfterPause(entry->failures);
    return;
  }
  const auto remove = [&](Entries::iterator removed) {
    bytes_ -= removed->bytes;
    return entries_.erase(removed);
  };
  if (may_pass) LogWarning(fmt::format("dropped a message after {} attempts", most_attempts_));
  for (auto earlier = entries_.begin(); outcome.kind == kDelivered && earlier != entry;) {
    const bool is_overtaken = earlier->notification.subject == entry->notification.subject;
    if (is_overtaken) LogWarning("dropped a message that kept failing, since a later one arrived");
    earlier = is_overtaken ? remove(earlier) : std::next(earlier);
  }
  remove(entry);
}

void NotificationQueue::Work() {
  std::unique_lock lock(mutex_);
  while (true) {
    changed_.wait(lock, [&] { return is_closed_ || !entries_.empty(); });
    if (is_closed_) return;
    const auto entry = Next();
    if (const Moment due = std::max(entry->due, resumes_); due > std::chrono::steady_clock::now()) {
      changed_.wait_until(lock, due);
      continue;
    }
    lock.unlock();
    Complete(entry->notification);
    const Outcome outcome = Deliver(entry->notification);
    lock.lock();
    RecordAttempt(entry, outcome);
    changed_.notify_all();
  }
}

}  // namespace weir::team
