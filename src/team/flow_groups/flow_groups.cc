#include "team/flow_groups/flow_groups.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "team/flows/flow_reads_and_writes.h"
#include "team/runs/run_launcher.h"
#include "team/schedules/schedules.h"

namespace weir::team {
namespace {

FlowGroup DescribeGroup(const AuthorizedSession& session, const Item& group) {
  FlowGroup described{session.Show(group), PlanOf(session.records(), group.id)};
  for (Item& item : UsedBy(session.records(), group.id)) {
    if (session.access().CanSee(item)) described.items.push_back(session.Show(std::move(item)));
  }
  described.last_run = session.LastRun(group.id);
  return described;
}

// It reads flows, and so comes before the records are locked.
void CheckShape(const Caller& caller, const GroupPlan& plan) {
  constexpr size_t kMostCells = 200;
  if (plan.retry_seconds < 0 || plan.retry_seconds > 3600)
    throw Error::Refused("a retry comes after 0 to 3,600 seconds");
  std::set<std::string> items;
  for (size_t step = 1; step <= plan.steps.size(); ++step) {
    const auto refuse = [&](const std::string& why) {
      throw Error::Refused(fmt::format("step {} {}", step, why));
    };
    if (plan.steps[step - 1].empty()) refuse("has no cell");
    for (const Cell& cell : plan.steps[step - 1]) {
      if (!items.insert(cell.item).second) refuse("has an item that is in the group already");
      if (items.size() > kMostCells) refuse("brings the group past 200 cells");
      if (cell.retries < 0 || cell.retries > 5) refuse("has retries that are not from 0 to 5");
      if (cell.retries == 0) continue;
      const std::string why = WhyUnsafeToRepeat(caller, cell.item, cell.environment);
      if (!why.empty()) refuse("has a cell that cannot be retried, since " + why);
    }
  }
}

// Only a cell that is new needs the right to it.
void Save(AuthorizedSession& session, Item& group, GroupPlan plan) {
  const GroupPlan before = PlanOf(session.records(), group.id);
  const std::vector<Item> kept = UsedBy(session.records(), group.id);
  for (std::vector<Cell>& step : plan.steps) {
    for (Cell& cell : step) {
      const auto known = std::ranges::find(kept, cell.item, &Item::id);
      const Item item =
          known != kept.end() ? *known : session.Require(cell.item, kRunnableKinds, Level::kRun);
      if (item.kind == ItemKind::kFlowGroup)
        throw Error::Refused("a group cannot be a cell of a group");
      try {
        if (known == kept.end()) RequireWork(session, item);
      } catch (const Error& error) {
        std::vector<Diagnostic> problems = error.diagnostics();
        problems.at(0).message.insert(0, fmt::format("'{}' cannot be a cell: ", item.name));
        throw Error(error.kind(), std::move(problems));
      }
      cell.environment = EnvironmentOf(item, cell.environment);
    }
  }
  if (before.version > 0 && plan == before) return;
  plan.version = before.version + 1;
  PutPlan(session.records(), group.id, plan);
  if (before.version == 0) return;
  session.Touch(group);
  session.Audit("flow_group.update", &group, {{"version", std::to_string(plan.version)}});
  SwitchOffSchedules(session, group, "changed");
}

}  // namespace

FlowGroup CreateFlowGroup(const Caller& caller, const Item& wanted, const GroupPlan& plan) {
  AuthorizedSession(caller).Require(wanted.folder, ItemKind::kFolder, Level::kEdit);
  CheckShape(caller, plan);
  AuthorizedSession session(caller, kToChange);
  Item group = session.Create(ItemKind::kFlowGroup, wanted.folder, wanted.name, wanted.description);
  Save(session, group, plan);
  session.Commit();
  return DescribeGroup(session, group);
}

FlowGroup GetFlowGroup(const Caller& caller, const std::string& id) {
  const AuthorizedSession session(caller);
  return DescribeGroup(session, session.Require(id, ItemKind::kFlowGroup, Level::kView));
}

FlowGroup SaveFlowGroup(const Caller& caller, const std::string& id, const GroupPlan& plan) {
  AuthorizedSession(caller).Require(id, ItemKind::kFlowGroup, Level::kEdit);
  CheckShape(caller, plan);
  AuthorizedSession session(caller, kToChange);
  Item group = session.Require(id, ItemKind::kFlowGroup, Level::kEdit);
  if (PlanOf(session.records(), id).version != plan.version)
    throw Error::Conflict(group.updated_by + " has saved it meanwhile, so yours was not saved");
  Save(session, group, plan);
  session.Commit();
  return DescribeGroup(session, group);
}

bool CanBeCell(const AuthorizedSession& session, const Item& item) {
  if (!kRunnableKinds.Has(item.kind) || item.kind == ItemKind::kFlowGroup) return false;
  try {
    RequireWork(session, item);
    return true;
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kRefused) throw;
    return false;
  }
}

std::vector<Item> GroupsOf(const AuthorizedSession& session, const std::string& item) {
  std::vector<Item> users = UsersOf(session.records(), item);
  std::erase_if(users, [](const Item& user) { return user.kind != ItemKind::kFlowGroup; });
  return users;
}

}  // namespace weir::team
