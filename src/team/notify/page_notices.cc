#include "team/notify/page_notices.h"

#include <algorithm>

namespace weir::team {

PageNotices PageNoticesFor(const Caller& caller) {
  const AuthorizedSession session(caller);
  PageNotices notices{caller.team.HealthProblem()};
  for (const Schedule& schedule : AllSchedules(session.records())) {
    if (schedule.is_paused && session.FindVisible(schedule.item)) ++notices.paused;
    if (schedule.off_since == 0 || schedule.user != caller.user.id) continue;
    notices.latest = std::max(notices.latest, schedule.off_since);
    if (const std::optional<Item> item = session.FindVisible(schedule.item)) {
      notices.switched_off.push_back(ShowSchedule(session, *item, schedule));
    } else {
      ++notices.hidden;
    }
  }
  return notices;
}

}  // namespace weir::team
