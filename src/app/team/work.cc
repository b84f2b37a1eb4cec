#include "app/team/work.h"

#include <fmt/core.h>

#include "app/team/group_runs.h"
#include "app/team/hosted_flows.h"
#include "app/team/hosted_runs.h"
#include "app/team/scripts.h"
#include "app/team/writes.h"
#include "base/text.h"
#include "project/node_entries.h"

namespace weir {
namespace {

WorkspaceRun RequireRun(const Desk& desk, const std::string& id, Level level) {
  std::optional<WorkspaceRun> run = FindWorkspaceRun(desk.records(), id);
  std::optional<Item> item = run ? desk.FindVisible(run->item) : std::nullopt;
  if (run && !item && level == Level::kView) item = desk.FindVisible(run->datasource);
  if (!run || !item) throw Error::NotFound("there is no such run, or you may not see it");
  desk.Require(*item, level);
  return desk.Show(std::move(*run));
}

// A run that lacks the rights would mark the datasource and its origin as failed for everyone.
void RequireRefreshable(const Caller& caller, const std::string& id) {
  Origin origin;
  {
    const Desk desk(caller);
    const Item item = desk.Require(id, kRunnableKinds, Level::kRun);
    origin = FindDatasource(desk.records(), id).value_or(DatasourceRecord()).origin;
    if (!IsOneOf(origin.kind, "flow extract") || !LastRunOf(desk.records(), id)) return;
    RequireWrite(desk, item);
  }
  try {
    RequireSourcesOf(caller, origin);
  } catch (const Error& error) {
    if (error.Is(kForbidden)) throw;  // Any other fault is the flow's, and the run records it.
  }
}

}  // namespace

void RequireWork(const Desk& desk, const Item& item) {
  desk.Require(item, Level::kRun);
  if (IsOneOf(item.kind, "script datasource")) RequireWrite(desk, item);
}

std::string EnvironmentOf(const Item& item, const std::string& wanted) {
  if (!IsOneOf(item.kind, "flow extract")) return "";
  if (wanted.empty()) return "dev";
  if (!IsId(wanted)) throw Error::Refused(fmt::format("'{}' cannot name an environment", wanted));
  return wanted;
}

void Perform(const Caller& caller, ActiveRun& run) {
  std::string kind;
  {
    const Desk desk(caller);
    const std::optional<Item> item = desk.FindVisible(run.item);
    if (!item)
      throw Error::Coded(kForbidden, desk.user().name + " no longer has Run on its folder");
    desk.Require(*item, Level::kRun);
    if (IsOneOf(item->kind, "script datasource")) run.sources = SourcesOfWrite(desk, *item);
    RequireWork(desk, *item);
    kind = item->kind;
  }
  if (kind == "flow_group") return PerformGroup(caller, run);
  if (IsOneOf(kind, "flow extract")) return PerformHostedRun(caller, run);
  if (kind == "datasource") RunOriginOf(caller, run);
  PerformWrite(caller, run);
}

void Launch(const Caller& caller, ActiveRun run, const std::function<void()>& check) {
  try {
    caller.team.background.Start(run.id, [caller, run, check]() mutable {
      Conclude(caller.team, run, [&] {
        check();
        Perform(caller, run);
      });
    });
  } catch (const Error& error) {
    Conclude(caller.team, run, [&] { throw error; });
  }
}

WorkspaceRun StartWork(const Caller& caller, const std::string& id,
                       const std::string& environment) {
  RequireRefreshable(caller, id);
  ActiveRun run{{.id = NewId(), .user = caller.user.name, .started = caller.team.now()}};
  {
    Desk desk(caller, kToChange);
    Item item = desk.Require(id, kRunnableKinds, Level::kRun);

    if (const std::optional<Item> script = WriterOf(desk.records(), item);
        script && desk.access().CanSee(*script))
      item = *script;
    RequireWork(desk, item);
    if (item.kind == "flow_group" && !UnfinishedRunsOf(desk.records(), id).empty())
      throw Error::Conflict("it has a run already");
    run.item = item.id;
    run.environment = EnvironmentOf(item, environment);
    PutRun(desk.records(), run);
    desk.Commit();
  }
  Launch(caller, run);
  return static_cast<const WorkspaceRun&>(run);
}

WorkspaceRun GetWork(const Caller& caller, const std::string& run) {
  return RequireRun(Desk(caller), run, Level::kView);
}

void StopWork(const Caller& caller, const std::string& run) {
  caller.team.stoppers.Stop(RequireRun(Desk(caller), run, Level::kRun).id);
}

}  // namespace weir
