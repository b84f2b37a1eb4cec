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

namespace weir {
namespace {

std::chrono::steady_clock::time_point AfterPause(int failures) {
  constexpr int kLongestPause = 6;  // As a power of two seconds.
  return std::chrono::steady_clock::now() +
         std::chrono::seconds(1 << std::min(failures - 1, kLongestPause));
}

Outbox::Outcome OutcomeOfStatus(long status) {
  using enum Outbox::Outcome::Kind;
  if (status < 300) return {};
  const bool is_down = status == 408 || status == 429 || (status >= 502 && status <= 504);
  const auto kind = status >= 500 ? kFailed : kRefused;
  return {is_down ? kDown : kind, fmt::format("the receiver answered {}", status)};
}

}  // namespace

Outbox::~Outbox() {
  is_closing_ = true;
  std::unique_lock lock(mutex_);
  const auto is_empty = [&] { return entries_.empty(); };
  if (!changed_.wait_for(lock, std::chrono::seconds(2), is_empty))
    Complain("dropped " + Counted(entries_.size(), "message") + " at the stop");
  is_closed_ = true;
  changed_.notify_all();
}

void Outbox::Complain(const std::string& message) const {
  Log("warning", name_, {{"message", message}});
}

void Outbox::Post(Letter letter) {
  constexpr size_t kMostBytes = size_t{32} << 20U;
  const std::lock_guard lock(mutex_);
  if (bytes_ > kMostBytes) return Complain("dropped a message, since 32 MB of them are waiting");
  const size_t bytes = letter.body.size() + letter.held_bytes;
  bytes_ += bytes;
  entries_.push_back({std::move(letter), bytes});
  changed_.notify_all();
}

void Outbox::Complete(Letter& letter) const {
  constexpr int64_t kMostMilliseconds = 60'000;
  const std::function<std::string()> complete = std::exchange(letter.complete, {});
  if (!complete || is_closing_) return;
  try {
    const Cancellation limit([this, since = Stopwatch()] {
      return is_closing_ || since.Milliseconds() > kMostMilliseconds;
    });
    letter.body = complete();
  } catch (const std::exception& error) {
    Complain(fmt::format("a message goes without its details: {}", error.what()));
  }
}

Outbox::Outcome Outbox::Deliver(const Letter& letter) const {
  Outcome outcome;
  try {
    if (letter.file.empty()) {
      WebRequest request{letter.url, {"Content-Type: application/json"}, letter.body};
      if (!letter.token.empty()) request.headers.push_back("Authorization: Bearer " + letter.token);
      request.is_over = [this] { return is_closed_.load(); };
      outcome = OutcomeOfStatus(SendWebRequest(request).status);
    } else {
      File::Open(letter.file, O_WRONLY | O_CREAT | O_APPEND | O_NONBLOCK).Write(letter.body + "\n");
    }
  } catch (const Error& error) {
    outcome = {Outcome::Kind::kDown, error.what()};
  }
  if (!outcome.problem.empty()) Complain(outcome.problem);
  if (letter.on_attempt) letter.on_attempt(outcome.problem);
  return outcome;
}

Outbox::Entries::iterator Outbox::Next() {
  constexpr int kAttemptsInOrder = 3;
  const Moment now = std::chrono::steady_clock::now();
  std::set<std::string_view> held;
  auto next = entries_.begin();
  for (auto entry = entries_.begin(); entry != entries_.end(); ++entry) {
    if (held.contains(entry->letter.subject)) continue;
    if (entry->due <= now) return entry;
    if (entry->due < next->due) next = entry;
    if (entry->failures < kAttemptsInOrder) held.insert(entry->letter.subject);
  }
  return next;
}

void Outbox::Settle(Entries::iterator entry, const Outcome& outcome) {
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
  if (may_pass) Complain(fmt::format("dropped a message after {} attempts", most_attempts_));
  for (auto earlier = entries_.begin(); outcome.kind == kDelivered && earlier != entry;) {
    const bool is_overtaken = earlier->letter.subject == entry->letter.subject;
    if (is_overtaken) Complain("dropped a message that kept failing, since a later one arrived");
    earlier = is_overtaken ? remove(earlier) : std::next(earlier);
  }
  remove(entry);
}

void Outbox::Work() {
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
    Complete(entry->letter);
    const Outcome outcome = Deliver(entry->letter);
    lock.lock();
    Settle(entry, outcome);
    changed_.notify_all();
  }
}

}  // namespace weir
