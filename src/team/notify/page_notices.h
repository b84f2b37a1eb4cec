#pragma once

#include <string>
#include <vector>

#include "team/schedules/schedules.h"

namespace weir::team {

// What a user is told on every page.
struct PageNotices {
  std::string health_problem;
  size_t paused = 0;  // Schedules that the user may see.
  // The user's own schedules that were switched off: those that they may still see, how many they
  // may not, and when the last of them all was.
  std::vector<ShownSchedule> switched_off;
  size_t hidden = 0;
  int64_t latest = 0;
};

PageNotices PageNoticesFor(const Caller& caller);

}  // namespace weir::team
