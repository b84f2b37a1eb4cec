#include "team/runs/run_launcher.h"

#include <fmt/core.h>

#include "graph/flow.h"
#include "team/datasources/datasource_writes.h"
#include "team/flow_groups/flow_group_runs.h"
#include "team/flows/hosted_flows.h"
#include "team/flows/hosted_runs.h"
#include "team/scripts/saved_scripts.h"

namespace weir::team {
namespace {

ItemRun RequireRun(const AuthorizedSession& session, const std::string& id, Level level) {
  std::optional<ItemRun> run = FindItemRun(session.records(), id);
  std::optional<Item> item = run ? session.FindVisible(run->item) : std::nullopt;
  if (run && !item && level == Level::kView) item = session.FindVisible(run->datasource);
  if (!run || !item) throw Error::NotFound("there is no such run, or you may not see it");
  session.Require(*item, level);
  return session.Show(std::move(*run));
}

// A run that lacks the rights would mark the datasource and its origin as failed for everyone.
void RequireRefreshable(const Caller& caller, const std::string& id) {
  Origin origin;
  {
    const AuthorizedSession session(caller);
    const Item item = session.Require(id, kRunnableKinds, Level::kRun);
    origin = FindDatasource(session.records(), id).value_or(DatasourceRecord()).origin;
    if (!origin.IsFlowOrExtract() || !LastRunOf(session.records(), id)) return;
    RequireWrite(session, item);
  }
  try {
    RequireSourcesOf(caller, origin);
  } catch (const Error& error) {
    if (error.Is(kForbidden)) throw;  // Any other fault is the flow's, and the run records it.
  }
}

}  // namespace

void RequireWork(const AuthorizedSession& session, const Item& item) {
  session.Require(item, Level::kRun);
  if (kWritingKinds.Has(item.kind)) RequireWrite(session, item);
}

std::string EnvironmentOf(const Item& item, const std::string& wanted) {
  if (!kFlowKinds.Has(item.kind)) return "";
  if (wanted.empty()) return "dev";
  if (!graph::IsId(wanted))
    throw Error::Refused(fmt::format("'{}' cannot name an environment", wanted));
  return wanted;
}

void PerformRun(const Caller& caller, ActiveRun& run) {
  ItemKind kind{};
  {
    const AuthorizedSession session(caller);
    const std::optional<Item> item = session.FindVisible(run.item);
    if (!item)
      throw Error::Coded(kForbidden, session.user().name + " no longer has Run on its folder");
    session.Require(*item, Level::kRun);
    if (kWritingKinds.Has(item->kind)) run.sources = SourcesOfWrite(session, *item);
    RequireWork(session, *item);
    kind = item->kind;
  }
  if (kind == ItemKind::kFlowGroup) return PerformGroupRun(caller, run);
  if (kFlowKinds.Has(kind)) return PerformHostedRun(caller, run);
  if (kind == ItemKind::kDatasource) RunOriginOf(caller, run);
  PerformWrite(caller, run);
}

void LaunchRun(const Caller& caller, ActiveRun run, const std::function<void()>& check) {
  try {
    caller.team.background.Start(run.id, [caller, run, check]() mutable {
      RecordOutcomeOf(caller.team, run, [&] {
        check();
        PerformRun(caller, run);
      });
    });
  } catch (const Error& error) {
    RecordOutcomeOf(caller.team, run, [&] { throw error; });
  }
}

ItemRun StartWork(const Caller& caller, const std::string& id, const std::string& environment) {
  RequireRefreshable(caller, id);
  ActiveRun run{{.id = NewId(), .user = caller.user.name, .started = caller.team.now()}};
  {
    AuthorizedSession session(caller, kToChange);
    Item item = session.Require(id, kRunnableKinds, Level::kRun);

    if (const std::optional<Item> script = WriterOf(session.records(), item);
        script && session.access().CanSee(*script))
      item = *script;
    RequireWork(session, item);
    if (item.kind == ItemKind::kFlowGroup && !UnfinishedRunsOf(session.records(), id).empty())
      throw Error::Conflict("it has a run already");
    run.item = item.id;
    run.environment = EnvironmentOf(item, environment);
    PutRun(session.records(), run);
    session.Commit();
  }
  LaunchRun(caller, run);
  return static_cast<const ItemRun&>(run);
}

ItemRun GetWork(const Caller& caller, const std::string& run) {
  return RequireRun(AuthorizedSession(caller), run, Level::kView);
}

void StopWork(const Caller& caller, const std::string& run) {
  caller.team.stoppable_work.Stop(RequireRun(AuthorizedSession(caller), run, Level::kRun).id);
}

}  // namespace weir::team
