#include "team/schedules/schedules.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "team/datasources/datasource_records.h"
#include "team/flow_groups/flow_groups.h"
#include "team/notify/webhooks.h"
#include "team/runs/run_launcher.h"
#include "team/schedules/cron.h"

namespace weir::team {
namespace {

Firings FiringsOf(const Cron& cron, int64_t after) {
  constexpr size_t kShown = 5;
  Firings firings{cron.Description()};
  while (firings.next.size() < kShown) firings.next.push_back(after = cron.Next(after));
  return firings;
}

std::map<std::string, size_t> CountVisibleDatasources(const AuthorizedSession& session,
                                                      const Item& item) {
  std::map<std::string, size_t> counts;
  for (const auto& [datasource, record] : DatasourcesFrom(session.records(), item.id)) {
    if (session.access().CanSee(datasource)) ++counts[record.origin.scope];
  }
  return counts;
}

// An item whose run is, or includes, a run of another.
struct Runner {
  Item item;
  std::string relation;  // What the other is to it. It has no name, which not all may see.
};

std::vector<Runner> DirectRunnersOf(const AuthorizedSession& session, const Item& item) {
  std::vector<Runner> runners = {{item, "the " + KindInWords(item.kind)}};
  for (Item& group : GroupsOf(session, item.id))
    runners.push_back({std::move(group), "one of the group's cells"});
  return runners;
}

std::vector<Runner> RunnersOf(const AuthorizedSession& session, const Item& item) {
  std::vector<Runner> runners = DirectRunnersOf(session, item);
  if (!kFlowKinds.Has(item.kind)) return runners;  // A moved connection has them too.
  for (const auto& [datasource, record] : DatasourcesFrom(session.records(), item.id)) {
    runners.push_back({datasource, fmt::format("the datasource's {}", NameOf(item.kind))});
    for (Item& group : GroupsOf(session, datasource.id)) {
      runners.push_back(
          {std::move(group), fmt::format("the {} of one of the group's cells", NameOf(item.kind))});
    }
  }
  return runners;
}

// One's own takes Run, and another's Edit.
Item RequireScheduled(const AuthorizedSession& session, const std::string& id) {
  Item item = session.Require(id, kRunnableKinds, Level::kRun);
  const std::optional<Schedule> schedule = FindSchedule(session.records(), id);
  if (schedule && schedule->user != session.user().id) session.Require(item, Level::kEdit);
  return item;
}

void SwitchOff(const AuthorizedSession& session, const Runner& runner, const std::string& verb,
               const Item& changed) {
  const Item& item = runner.item;
  session.RequireUnchanged();
  for (const ItemRun& run : UnfinishedRunsOf(session.records(), item.id)) {
    if (run.cause == ItemRun::Cause::kSchedule && run.user != session.user().name)
      session.team().stoppable_work.Stop(run.id);
  }
  std::optional<Schedule> schedule = FindSchedule(session.records(), item.id);
  if (!schedule || schedule->user == session.user().id || !schedule->switched_off.empty()) return;
  const std::string why = fmt::format("{} {} {}", session.user().name, verb, runner.relation);
  schedule->SwitchOff(why, changed.id, session.team().now());
  PutSchedule(session.records(), *schedule);
  session.AuditAction(item, "schedule_off",
                      {{"why", why + ", and it would have run with another user's rights"},
                       {"changed", session.access().PathOf(changed)},
                       {"set_by", FindUser(session.records(), schedule->user).value().name}});
}

void Start(Team& team, const ItemRun& run) {
  const Caller caller{team, FindUserNamed(*team.data_folder.Connect(), run.user).value(),
                      "schedule"};
  // A change from here on stops the run, and this sees an earlier one: both hold the lock.
  LaunchRun(caller, {run}, [caller, item = run.item] {
    const AuthorizedSession session(caller, kToChange);
    const Schedule now = FindSchedule(session.records(), item).value_or(Schedule());
    if (now.user != caller.user.id || !now.switched_off.empty())
      throw Error::Refused("its schedule was changed before it could start");
  });
}

}  // namespace

Firings PreviewSchedule(const Caller& caller, const std::string& cron,
                        const std::string& timezone) {
  return FiringsOf(Cron(cron, timezone), caller.team.now());
}

std::vector<ShownSchedule> ListSchedules(const Caller& caller) {
  const AuthorizedSession session(caller);
  std::vector<ShownSchedule> shown;
  for (const Schedule& schedule : AllSchedules(session.records())) {
    if (const std::optional<Item> item = session.FindVisible(schedule.item))
      shown.push_back(ShowSchedule(session, *item, schedule));
  }
  return shown;
}

Automation GetAutomation(const Caller& caller, const std::string& id) {
  const AuthorizedSession session(caller);
  const Item item = session.Require(id, kRunnableKinds, Level::kView);
  const std::optional<Schedule> schedule = FindSchedule(session.records(), id);
  Automation automation{
      schedule ? std::optional(ShowSchedule(session, item, *schedule)) : std::nullopt,
      WebhookHostOf(session, item), MaySetWebhook(session, item)};
  for (const Item& group : GroupsOf(session, id)) {
    const Schedule its = FindSchedule(session.records(), group.id).value_or(Schedule());
    if (its.next != 0 && session.access().CanSee(group))
      automation.of_groups.push_back(ShowSchedule(session, group, its));
  }
  automation.last_delivery = FindWebhook(session.records(), id).value_or(Webhook()).last;
  if (session.access().In(item.folder).level >= Level::kEdit)
    automation.at_stake = AtStakeIn(session, {item});
  automation.datasources = CountVisibleDatasources(session, item);
  return automation;
}

void SetSchedule(const Caller& caller, Schedule schedule, bool is_enabled) {
  AuthorizedSession session(caller, kToChange);
  const Item item = RequireScheduled(session, schedule.item);
  if (is_enabled) RequireWork(session, item);
  const Cron cron(schedule.cron, schedule.timezone);
  schedule.cron = Trim(schedule.cron);
  schedule.environment = EnvironmentOf(item, schedule.environment);
  schedule.user = caller.user.id;
  schedule.next = is_enabled ? cron.Next(caller.team.now()) : 0;
  PutSchedule(session.records(), schedule);
  session.AuditAction(item, "schedule",
                      {{"cron", schedule.cron},
                       {"timezone", schedule.timezone},
                       {"environment", schedule.environment},
                       {"enabled", is_enabled ? "true" : "false"}});
  session.Commit();
}

void DeleteSchedule(const Caller& caller, const std::string& id) {
  AuthorizedSession session(caller, kToChange);
  const Item item = RequireScheduled(session, id);
  if (!FindSchedule(session.records(), id)) return;
  RemoveSchedule(session.records(), id);
  session.AuditAction(item, "unschedule");
  session.Commit();
}

void ResumeSchedules(const Caller& caller) {
  AuthorizedSession session(caller, kToChange);
  session.RequireAdmin();
  const int64_t count = CountPausedSchedules(session.records());
  if (count == 0) return;
  ResumePausedSchedules(session.records());
  session.Audit("schedules.resume", nullptr, {{"schedules", std::to_string(count)}});
  session.Commit();
}

ShownSchedule ShowSchedule(const AuthorizedSession& session, const Item& item,
                           const Schedule& schedule) {
  ShownSchedule shown{session.Show(item), schedule,
                      FindUser(session.records(), schedule.user).value().name};
  try {
    shown.firings = FiringsOf(Cron(schedule.cron, schedule.timezone), session.team().now());
  } catch (const Error& error) {
    shown.firings.description = error.what();
  }
  shown.last_run = session.LastRun(item.id);
  if (const std::optional<Item> changed = session.FindVisible(schedule.changed))
    shown.changed = session.Show(*changed);
  for (const auto& [environment, count] : CountVisibleDatasources(session, item))
    shown.unwritten += environment != schedule.environment ? count : 0;
  return shown;
}

SchedulesAtStake AtStakeIn(const AuthorizedSession& session, const std::vector<Item>& changed) {
  SchedulesAtStake at_stake;
  std::set<std::string> met;
  for (const Item& item : changed) {
    for (const Runner& runner : RunnersOf(session, item)) {
      const Schedule its = FindSchedule(session.records(), runner.item.id).value_or(Schedule());
      if (its.next == 0 || its.user == session.user().id || !met.insert(its.item).second) continue;
      if (session.access().CanSee(runner.item)) {
        at_stake.shown.push_back(ShowSchedule(session, runner.item, its));
      } else {
        ++at_stake.hidden;
      }
    }
  }
  return at_stake;
}

void SwitchOffSchedules(const AuthorizedSession& session, const Item& item, const std::string& verb,
                        const Item* folder) {
  for (const Runner& runner : RunnersOf(session, item))
    SwitchOff(session, runner, verb, folder != nullptr ? *folder : item);
}

void SwitchOffDirectSchedules(const AuthorizedSession& session, const Item& item,
                              const std::string& verb) {
  for (const Runner& runner : DirectRunnersOf(session, item))
    SwitchOff(session, runner, verb, item);
}

void ResumeWork(Team& team) {
  for (const ItemRun& run : EndInterruptedRuns(team)) Start(team, run);
}

void FireSchedules(Team& team) {
  if (!team.deferred.CatchUp() || team.is_stopping) return;
  for (const ItemRun& run : FireDueSchedules(*team.data_folder.Connect(), team.now())) {
    if (!run.HasEnded()) Start(team, run);
  }
  NotifyWebhooksOfSwitchOffs(team);
}

}  // namespace weir::team
