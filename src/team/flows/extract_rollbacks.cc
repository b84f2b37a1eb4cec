#include "team/flows/extract_rollbacks.h"

#include <fmt/core.h>

#include <algorithm>

#include "editor/served_project.h"
#include "team/datasources/writes_after_flow_run.h"
#include "team/flows/hosted_flows.h"
#include "team/runs/queue_slot.h"

namespace weir::team {
namespace {

HostedFlow OpenExtract(const Caller& caller, const std::string& id, Level level,
                       const std::string& environment) {
  AuthorizedSession(caller).Require(id, ItemKind::kExtract, level);
  return OpenHostedFlow(caller, id, level, environment);
}

void PerformRollback(const Caller& caller, ActiveRun& run, int64_t generation,
                     const store::Store::WaitNotice& on_wait) {
  on_wait("its turn");
  WithQueueSlot(caller.team.runs, caller, [&] {
    const HostedFlow extract = OpenExtract(caller, run.item, Level::kRun, run.environment);
    const AuthorizedSession session(caller);
    BeginRun(session, extract.item, run);
    commands::RollBack(extract.options, generation, on_wait);
    session.Audit("extract.rollback", &extract.item,
                  {{"environment", run.environment}, {"generation", std::to_string(generation)}});
    run.notes = {fmt::format("Rolled back to generation {}.", generation)};
  });
  WriteOutputDatasources(caller, run);
}

}  // namespace

commands::Generations GenerationsOf(const Caller& caller, const std::string& extract,
                                    const std::string& environment) {
  const HostedFlow open = OpenExtract(caller, extract, Level::kView, environment);
  return WithQueueSlot(caller.team.questions, caller,
                       [&] { return commands::ListGenerations(open.options); });
}

void StartRollback(const Caller& caller, const std::string& extract, const std::string& environment,
                   int64_t generation) {
  const ItemRun wanted{
      .item = extract,
      .environment = OpenExtract(caller, extract, Level::kRun, environment).options.environment};
  const std::vector<protocol::Manifest> kept = GenerationsOf(caller, extract, environment).kept;
  if (std::ranges::count(kept, generation, &protocol::Manifest::generation) == 0)
    throw Error::Refused(fmt::format("generation {} is not among those that are kept", generation));
  caller.team.WorktreeOf(extract).run.Start(
      wanted.environment,
      [=](exec::Progress& /*progress*/, const store::Store::WaitNotice& on_wait) {
        ActiveRun run = NewRun(caller, wanted);
        const StoppableWork::Entry stoppable(caller.team.stoppable_work, run.id);
        exec::RunReport report;
        RecordOutcomeOf(caller.team, run, [&] {
          try {
            PerformRollback(caller, run, generation, on_wait);
          } catch (const Error& error) {
            report.Add(error);
            throw;
          }
        });
        return report;
      });
}

}  // namespace weir::team
