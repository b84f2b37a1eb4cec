#include "app/team/schedules.h"

#include <fmt/core.h>

#include <set>

#include "app/team/flow_groups.h"
#include "app/team/webhooks.h"
#include "app/team/work.h"
#include "base/text.h"
#include "workspace/cron.h"
#include "workspace/datasources.h"

namespace weir {
namespace {

Firings FiringsOf(const Cron& cron, int64_t after) {
  constexpr size_t kShown = 5;
  Firings firings{cron.Reading()};
  while (firings.next.size() < kShown) firings.next.push_back(after = cron.Next(after));
  return firings;
}

std::map<std::string, size_t> CountVisibleDatasources(const Desk& desk, const Item& item) {
  std::map<std::string, size_t> counts;
  for (const auto& [datasource, record] : DatasourcesFrom(desk.records(), item.id)) {
    if (desk.access().CanSee(datasource)) ++counts[record.origin.scope];
  }
  return counts;
}

// An item whose run is, or includes, a run of another.
struct Runner {
  Item item;
  std::string relation;  // What the other is to it. It has no name, which not all may see.
};

std::vector<Runner> DirectRunnersOf(const Desk& desk, const Item& item) {
  std::vector<Runner> runners = {{item, "the " + KindInWords(item.kind)}};
  for (Item& group : GroupsOf(desk, item.id))
    runners.push_back({std::move(group), "one of the group's cells"});
  return runners;
}

std::vector<Runner> RunnersOf(const Desk& desk, const Item& item) {
  std::vector<Runner> runners = DirectRunnersOf(desk, item);
  if (!IsOneOf(item.kind, "flow extract")) return runners;  // A moved connection has them too.
  for (const auto& [datasource, record] : DatasourcesFrom(desk.records(), item.id)) {
    runners.push_back({datasource, fmt::format("the datasource's {}", item.kind)});
    for (Item& group : GroupsOf(desk, datasource.id)) {
      runners.push_back(
          {std::move(group), fmt::format("the {} of one of the group's cells", item.kind)});
    }
  }
  return runners;
}

// One's own takes Run, and another's Edit.
Item RequireScheduled(const Desk& desk, const std::string& id) {
  Item item = desk.Require(id, kRunnableKinds, Level::kRun);
  const std::optional<Schedule> schedule = FindSchedule(desk.records(), id);
  if (schedule && schedule->user != desk.user().id) desk.Require(item, Level::kEdit);
  return item;
}

void SwitchOff(const Desk& desk, const Runner& runner, const std::string& verb,
               const Item& changed) {
  const Item& item = runner.item;
  desk.RequireUnchanged();
  for (const WorkspaceRun& run : UnfinishedRunsOf(desk.records(), item.id)) {
    if (run.cause == "schedule" && run.user != desk.user().name) desk.team().stoppers.Stop(run.id);
  }
  std::optional<Schedule> schedule = FindSchedule(desk.records(), item.id);
  if (!schedule || schedule->user == desk.user().id || !schedule->switched_off.empty()) return;
  const std::string why = fmt::format("{} {} {}", desk.user().name, verb, runner.relation);
  schedule->SwitchOff(why, changed.id, desk.team().now());
  PutSchedule(desk.records(), *schedule);
  desk.Audit(item.kind + ".schedule_off", &item,
             {{"why", why + ", and it would have run with another user's rights"},
              {"changed", desk.access().PathOf(changed)},
              {"set_by", FindUser(desk.records(), schedule->user).value().name}});
}

void Start(Team& team, const WorkspaceRun& run) {
  const Caller caller{team, FindUserNamed(*team.workspace.Connect(), run.user).value(), "schedule"};
  // A change from here on stops the run, and this sees an earlier one: both hold the lock.
  Launch(caller, {run}, [caller, item = run.item] {
    const Desk desk(caller, kToChange);
    const Schedule now = FindSchedule(desk.records(), item).value_or(Schedule());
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
  const Desk desk(caller);
  std::vector<ShownSchedule> shown;
  for (const Schedule& schedule : AllSchedules(desk.records())) {
    if (const std::optional<Item> item = desk.FindVisible(schedule.item))
      shown.push_back(ShowSchedule(desk, *item, schedule));
  }
  return shown;
}

Automation GetAutomation(const Caller& caller, const std::string& id) {
  const Desk desk(caller);
  const Item item = desk.Require(id, kRunnableKinds, Level::kView);
  const std::optional<Schedule> schedule = FindSchedule(desk.records(), id);
  Automation automation{
      schedule ? std::optional(ShowSchedule(desk, item, *schedule)) : std::nullopt,
      WebhookHostOf(desk, item), MaySetWebhook(desk, item)};
  for (const Item& group : GroupsOf(desk, id)) {
    const Schedule its = FindSchedule(desk.records(), group.id).value_or(Schedule());
    if (its.next != 0 && desk.access().CanSee(group))
      automation.of_groups.push_back(ShowSchedule(desk, group, its));
  }
  automation.last_delivery = FindWebhook(desk.records(), id).value_or(Webhook()).last;
  if (desk.access().In(item.folder).level >= Level::kEdit)
    automation.at_stake = AtStakeIn(desk, {item});
  automation.datasources = CountVisibleDatasources(desk, item);
  return automation;
}

void SetSchedule(const Caller& caller, Schedule schedule, bool is_enabled) {
  Desk desk(caller, kToChange);
  const Item item = RequireScheduled(desk, schedule.item);
  if (is_enabled) RequireWork(desk, item);
  const Cron cron(schedule.cron, schedule.timezone);
  schedule.cron = Trim(schedule.cron);
  schedule.environment = EnvironmentOf(item, schedule.environment);
  schedule.user = caller.user.id;
  schedule.next = is_enabled ? cron.Next(caller.team.now()) : 0;
  PutSchedule(desk.records(), schedule);
  desk.Audit(item.kind + ".schedule", &item,
             {{"cron", schedule.cron},
              {"timezone", schedule.timezone},
              {"environment", schedule.environment},
              {"enabled", is_enabled ? "true" : "false"}});
  desk.Commit();
}

void DeleteSchedule(const Caller& caller, const std::string& id) {
  Desk desk(caller, kToChange);
  const Item item = RequireScheduled(desk, id);
  if (!FindSchedule(desk.records(), id)) return;
  RemoveSchedule(desk.records(), id);
  desk.Audit(item.kind + ".unschedule", &item);
  desk.Commit();
}

void ResumeSchedules(const Caller& caller) {
  Desk desk(caller, kToChange);
  desk.RequireAdmin();
  const int64_t count = CountPausedSchedules(desk.records());
  if (count == 0) return;
  ResumePausedSchedules(desk.records());
  desk.Audit("schedules.resume", nullptr, {{"schedules", std::to_string(count)}});
  desk.Commit();
}

ShownSchedule ShowSchedule(const Desk& desk, const Item& item, const Schedule& schedule) {
  ShownSchedule shown{desk.Show(item), schedule,
                      FindUser(desk.records(), schedule.user).value().name};
  try {
    shown.firings = FiringsOf(Cron(schedule.cron, schedule.timezone), desk.team().now());
  } catch (const Error& error) {
    shown.firings.reading = error.what();
  }
  shown.last_run = desk.LastRun(item.id);
  if (const std::optional<Item> changed = desk.FindVisible(schedule.changed))
    shown.changed = desk.Show(*changed);
  for (const auto& [environment, count] : CountVisibleDatasources(desk, item))
    shown.unwritten += environment != schedule.environment ? count : 0;
  return shown;
}

SchedulesAtStake AtStakeIn(const Desk& desk, const std::vector<Item>& changed) {
  SchedulesAtStake at_stake;
  std::set<std::string> met;
  for (const Item& item : changed) {
    for (const Runner& runner : RunnersOf(desk, item)) {
      const Schedule its = FindSchedule(desk.records(), runner.item.id).value_or(Schedule());
      if (its.next == 0 || its.user == desk.user().id || !met.insert(its.item).second) continue;
      if (desk.access().CanSee(runner.item)) {
        at_stake.shown.push_back(ShowSchedule(desk, runner.item, its));
      } else {
        ++at_stake.hidden;
      }
    }
  }
  return at_stake;
}

void SwitchOffSchedules(const Desk& desk, const Item& item, const std::string& verb,
                        const Item* folder) {
  for (const Runner& runner : RunnersOf(desk, item))
    SwitchOff(desk, runner, verb, folder != nullptr ? *folder : item);
}

void SwitchOffDirectSchedules(const Desk& desk, const Item& item, const std::string& verb) {
  for (const Runner& runner : DirectRunnersOf(desk, item)) SwitchOff(desk, runner, verb, item);
}

void ResumeWork(Team& team) {
  for (const WorkspaceRun& run : ConcludeInterruptedRuns(team)) Start(team, run);
}

void FireSchedules(Team& team) {
  if (!team.deferred.CatchUp() || team.is_stopping) return;
  for (const WorkspaceRun& run : FireDueSchedules(*team.workspace.Connect(), team.now())) {
    if (!run.HasEnded()) Start(team, run);
  }
  TellWebhooksOfSwitchOffs(team);
}

}  // namespace weir
