#include "team/periodic_work.h"

#include <chrono>
#include <thread>
#include <utility>

#include "base/log.h"
#include "team/schedules/schedules.h"

namespace weir::team {

void RunTimer(Team& team, const std::stop_token& ended) {
  const auto attempt = [](const char* event, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      Log("error", event, {{"message", error.what()}});
    }
  };
  std::string health_problem;
  for (int tick = 0; !ended.stop_requested(); ++tick) {
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    if (tick % 10 != 0) continue;
    attempt("tidy", [&] { team.Tidy(); });
    attempt("schedules", [&] { FireSchedules(team); });
    if (const std::string now = team.HealthProblem(); now != std::exchange(health_problem, now))
      Log(now.empty() ? "info" : "error", "health", {{"message", now.empty() ? "ok" : now}});
  }
}

}  // namespace weir::team
