#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <list>
#include <mutex>
#include <string>
#include <thread>

#include "team/notify/web_request.h"

namespace weir::team {

struct Notification {
  std::string url;   // To post it to,
  std::string file;  // or to add it to, as a line.
  std::string body;
  std::string token;
  std::string subject;
  // If set, it makes a fuller body when it is about to be sent. The plain one goes if that
  // fails, takes long, or the server is stopping.
  std::function<std::string()> complete;
  size_t held_bytes = 0;  // By that function.
  // If set, it is told of each attempt: why it failed, or nothing.
  std::function<void(const std::string& problem)> on_attempt;
};

// Delivers JSON on a thread of its own, so that no run waits for whoever receives it. A
// notification that fails is tried again after a pause. Meanwhile it holds up only those about the
// same subject, and those only for three attempts; once one of them has arrived, it is out of date
// and is dropped. So is what is past the queue's size, or still there a moment after the server
// stops.
class NotificationQueue {
 public:
  struct Outcome {
    enum class Kind {
      kDelivered,
      kRefused,  // Another attempt would be too.
      kFailed,   // Perhaps for what this notification holds.
      kDown      // As any notification would.
    };
    Kind kind = Kind::kDelivered;
    std::string problem;  // It has no part of the URL.
  };

  // With one receiver, all notifications wait for as long as it is down, and no attempt counts.
  enum class Receivers { kOne, kMany };

  NotificationQueue(const char* name, int most_attempts, Receivers receivers)
      : name_(name), most_attempts_(most_attempts), receivers_(receivers) {}
  NotificationQueue(const NotificationQueue&) = delete;
  NotificationQueue& operator=(const NotificationQueue&) = delete;
  ~NotificationQueue();

  void Post(Notification notification);
  // One attempt, on this thread.
  Outcome Deliver(const Notification& notification) const;

 private:
  using Moment = std::chrono::steady_clock::time_point;

  struct Entry {
    Notification notification;
    size_t bytes = 0;
    int failures = 0;
    Moment due;
  };
  using Entries = std::list<Entry>;

  // Of those that no other holds up, the first that is due, or else the next to be.
  Entries::iterator Next();
  void Complete(Notification& notification) const;
  void RecordAttempt(Entries::iterator entry, const Outcome& outcome);
  void Work();
  void LogWarning(const std::string& message) const;

  const char* name_;
  int most_attempts_;
  Receivers receivers_;
  std::mutex mutex_;
  std::condition_variable changed_;
  Entries entries_;  // Only the queue's thread removes one.
  size_t bytes_ = 0;
  int times_down_ = 0;  // In a row.
  Moment resumes_;
  std::atomic<bool> is_closing_ = false;
  std::atomic<bool> is_closed_ = false;
  std::jthread thread_{[this] { Work(); }};
};

}  // namespace weir::team
