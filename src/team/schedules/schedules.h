#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "team/auth/authorized_session.h"
#include "team/notify/webhook_records.h"
#include "team/schedules/schedule_records.h"

namespace weir::team {

struct Firings {
  std::string description;
  std::vector<int64_t> next;
};

Firings PreviewSchedule(const Caller& caller, const std::string& cron, const std::string& timezone);

struct ShownSchedule {
  ShownItem shown;
  Schedule schedule;
  std::string by;
  Firings firings;
  std::optional<ItemRun> last_run;
  std::optional<ShownItem> changed;
  size_t unwritten = 0;  // Datasources that come from its item in another environment.
};

// Other users' schedules that are on, and that a change would switch off.
struct SchedulesAtStake {
  std::vector<ShownSchedule> shown;
  size_t hidden = 0;
};

// What an item does when nobody is there.
struct Automation {
  std::optional<ShownSchedule> schedule;
  std::string webhook_host;
  bool may_set_webhook = false;
  std::vector<ShownSchedule> of_groups;  // That are on, and have it as a cell.
  WebhookDelivery last_delivery;
  SchedulesAtStake at_stake;
  std::map<std::string, size_t> datasources;  // How many come from it, in each environment.
};

std::vector<ShownSchedule> ListSchedules(const Caller& caller);
Automation GetAutomation(const Caller& caller, const std::string& item);
// It gets the caller's rights.
void SetSchedule(const Caller& caller, Schedule schedule, bool is_enabled);
void DeleteSchedule(const Caller& caller, const std::string& item);
// Lets all that a restored backup has paused fire again. For an administrator.
void ResumeSchedules(const Caller& caller);

ShownSchedule ShowSchedule(const AuthorizedSession& session, const Item& item,
                           const Schedule& schedule);
SchedulesAtStake AtStakeIn(const AuthorizedSession& session, const std::vector<Item>& changed);

// The session's user is about to change what an item does, so nothing may go on to run it
// unattended with another's rights: not its schedule, that of a datasource whose refresh runs it,
// that of a group that has either, or a firing under way. `verb` is as in "moved". `folder` is the
// one that is changed, if the item is changed only through it.
void SwitchOffSchedules(const AuthorizedSession& session, const Item& item, const std::string& verb,
                        const Item* folder = nullptr);
// The same, for a change to a flow or an extract that no refresh of its datasources would notice.
void SwitchOffDirectSchedules(const AuthorizedSession& session, const Item& item,
                              const std::string& verb);

// For a server that starts, and then for its timer. Nothing fires until each run that has ended is
// recorded so, since the slot would be skipped.
void ResumeWork(Team& team);
void FireSchedules(Team& team);

}  // namespace weir::team
