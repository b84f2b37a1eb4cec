#include "http/team/metrics.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/text.h"
#include "team/auth/administration.h"

namespace weir::http {

void Metrics::Count(const std::string& operation, int status, int64_t milliseconds) {
  const std::lock_guard lock(mutex_);
  ++answers_[{operation, status}];
  Times& times = times_[operation];
  times.milliseconds += milliseconds;
  for (size_t i = 0; i < kBounds.size(); ++i)
    times.at_most.at(i) += milliseconds <= kBounds.at(i) ? 1 : 0;
}

std::string Metrics::Text(const team::Caller& caller) const {
  const team::TeamStatus status = team::StatusOf(caller);
  const auto seconds = [](int64_t milliseconds) {
    return static_cast<double>(milliseconds) / 1000;
  };
  std::string text;
  std::string family;
  const auto declare = [&](const char* name, const char* type, const char* help) {
    text += fmt::format("# HELP {0} {2}\n# TYPE {0} {1}\n", family = name, type, help);
  };
  const auto add = [&](const std::string& rest, auto value) {
    text += fmt::format("{}{} {}\n", family, rest, value);
  };
  const std::lock_guard lock(mutex_);
  declare("weir_requests_total", "counter", "Requests that were answered.");
  for (const auto& [key, count] : answers_)
    add(fmt::format(R"({{operation="{}",status="{}"}})", key.first, key.second), count);
  declare("weir_request_seconds", "histogram", "The time until an answer starts.");
  for (const auto& [operation, times] : times_) {
    for (size_t i = 0; i < kBounds.size(); ++i) {
      const std::string bound =
          i + 1 < kBounds.size() ? fmt::format("{}", seconds(kBounds.at(i))) : "+Inf";
      add(fmt::format(R"(_bucket{{operation="{}",le="{}"}})", operation, bound),
          times.at_most.at(i));
    }
    add(fmt::format(R"(_sum{{operation="{}"}})", operation), seconds(times.milliseconds));
    add(fmt::format(R"(_count{{operation="{}"}})", operation), times.at_most.back());
  }
  declare("weir_queue_running", "gauge", "Work that has a slot.");
  for (const auto& [name, depth] : status.queues)
    add(fmt::format(R"({{queue="{}"}})", name), depth.running);
  declare("weir_queue_waiting", "gauge", "Work that waits for a slot.");
  for (const auto& [name, depth] : status.queues)
    add(fmt::format(R"({{queue="{}"}})", name), depth.waiting);
  declare("weir_items", "gauge", "What the workspace holds.");
  for (const auto& [kind, count] : status.items) add(fmt::format(R"({{kind="{}"}})", kind), count);
  declare("weir_runs", "gauge", "Runs and writes in the history.");
  for (const auto& [outcome, count] : status.runs)
    add(fmt::format(R"({{status="{}"}})", outcome), count);
  declare("process_resident_memory_bytes", "gauge", "Of the server, without its workers.");
  add("", std::stoll(Split(ReadFile("/proc/self/statm"), ' ').at(1)) * sysconf(_SC_PAGESIZE));
  declare("process_start_time_seconds", "gauge", "Since 1970.");
  add("", seconds(caller.team.started));
  return text;
}

}  // namespace weir::http
