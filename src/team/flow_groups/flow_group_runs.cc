#include "team/flow_groups/flow_group_runs.h"

#include <fmt/core.h>

#include <algorithm>
#include <future>

#include "base/cancellation.h"
#include "base/text.h"
#include "team/contracts/contract_checks.h"
#include "team/error_text.h"
#include "team/flow_groups/flow_group_records.h"
#include "team/flows/flow_reads_and_writes.h"
#include "team/runs/run_launcher.h"

namespace weir::team {
namespace {

constexpr std::chrono::milliseconds kMoment(20);

// A refusal or a breach would only come again.
bool MayPass(const Error& error) {
  return error.kind() == Error::Kind::kFailed && !error.Is(kBreach);
}

void PerformCell(const Caller& caller, const Cell& cell, int64_t retry_seconds, ActiveRun& run) {
  for (int64_t retries = 0;; ++retries, retry_seconds *= 2) {
    try {
      return PerformRun(caller, run);
    } catch (const Error& error) {
      if (retries == cell.retries || !MayPass(error)) throw;
      if (const std::string why = WhyUnsafeToRepeat(caller, cell.item, cell.environment);
          !why.empty()) {
        run.notes.push_back("It was not tried again, since " + why + ".");
        throw;
      }
      run.log.text += fmt::format("Attempt {} failed: {}\n", retries + 1, ErrorInOneLine(error));
    }
    const int64_t due = caller.team.now() + retry_seconds * 1000;
    run.status = ItemRun::Status::kWaiting;
    PutRun(*caller.team.data_folder.Connect(), run);
    while (caller.team.now() < due) Sleep(kMoment);
  }
}

void PerformStep(const Caller& caller, const GroupPlan& plan, size_t step,
                 std::vector<ActiveRun>& runs) {
  ThrowIfCancelled();
  std::atomic<bool> is_stopped = false;
  std::vector<std::future<void>> cells;
  cells.reserve(runs.size());
  for (size_t i = 0; i < runs.size(); ++i) {
    runs[i].started = caller.team.now();
    cells.push_back(std::async(std::launch::async, [&, i] {
      const Cancellation with_group([&] { return is_stopped.load(); });
      const StoppableWork::Entry alone(caller.team.stoppable_work, runs[i].id);
      RecordOutcomeOf(caller.team, runs[i], [&] {
        PerformCell(caller, plan.steps[step][i], plan.retry_seconds, runs[i]);
      });
    }));
  }
  for (std::future<void>& cell : cells) {
    while (cell.wait_for(kMoment) != std::future_status::ready) is_stopped = IsCancelled();
    cell.get();
  }
  const auto failed =
      static_cast<uint64_t>(std::ranges::count(runs, ItemRun::Status::kFailed, &ActiveRun::status));
  if (failed == 0) return;
  ThrowIfCancelled();
  // It names none, since the group's readers may not see them all.
  throw Error::Failed(fmt::format("{} of step {} failed", Counted(failed, "cell"), step + 1));
}

}  // namespace

void PerformGroupRun(const Caller& caller, ActiveRun& run) {
  GroupPlan plan;
  std::vector<std::vector<ActiveRun>> steps;
  {
    AuthorizedSession session(caller, kToChange);
    const Item group = session.Require(run.item, ItemKind::kFlowGroup, Level::kRun);
    plan = PlanOf(session.records(), run.item);
    if (plan.steps.empty()) throw Error::Refused("the group has no steps");
    for (const std::vector<Cell>& cells : plan.steps) {
      steps.emplace_back();
      for (const Cell& cell : cells) {
        steps.back().push_back({{.id = NewId(),
                                 .item = cell.item,
                                 .user = run.user,
                                 .started = caller.team.now(),
                                 .cause = ItemRun::Cause::kGroup,
                                 .parent = run.id,
                                 .step = static_cast<int64_t>(steps.size()),
                                 .environment = cell.environment}});
        PutRun(session.records(), steps.back().back());
      }
    }
    session.Audit("flow_group.run", &group, {{"version", std::to_string(plan.version)}});
    BeginRun(session, group, run);
    session.Commit();
  }
  try {
    for (size_t step = 0; step < steps.size(); ++step) PerformStep(caller, plan, step, steps[step]);
  } catch (const std::exception&) {
    for (std::vector<ActiveRun>& cells : steps) {
      for (ActiveRun& cell : cells) {
        if (!cell.HasEnded()) SkipRun(caller.team, cell, "The group stopped before its step.");
      }
    }
    throw;
  }
}

}  // namespace weir::team
