#include "team/runs/active_run.h"

#include "base/cancellation.h"
#include "base/log.h"
#include "team/notify/webhooks.h"
#include "team/schedules/schedule_records.h"

namespace weir {
namespace {

constexpr const char* kServerStopped = "it was interrupted when the server stopped";

bool IsUnbegunFiring(const WorkspaceRun& run) {
  return run.cause == "schedule" && run.attempts == 0;
}

std::string WhyStopped(Team& team, const WorkspaceRun& run) {
  if (team.is_stopping) return kServerStopped;
  const std::string off =
      FindSchedule(*team.workspace.Connect(), run.item).value_or(Schedule()).switched_off;
  return run.cause == "schedule" && !off.empty() ? "it was stopped, since " + off
                                                 : "it was stopped";
}

void RecordEnd(Team& team, WorkspaceRun run, RunLog log) {
  team.deferred.Make([run = std::move(run), log = std::move(log)](SqliteDatabase& records) mutable {
    Transaction transaction(records, Transaction::Kind::kWrite);
    PutRun(records, run);
    PutRunLog(records, run.id, log);
    transaction.Commit();
  });
}

void End(Team& team, ActiveRun& run) {
  if (run.ended == 0) {
    run.ended = team.now();
    RecordEnd(team, run, run.log);
  }
  // Its error may quote data.
  Log(run.status == "ok" ? "info" : "warning", "run",
      {{"run", run.id},
       {"item", run.item},
       {"user", run.user},
       {"cause", run.cause},
       {"status", run.status},
       {"milliseconds", run.ended - run.started}});
  TellOpenLineage(team, run, run.trace);
  TellWebhook(team, run);
}

}  // namespace

ActiveRun NewRun(const Caller& caller, WorkspaceRun run) {
  run.id = NewId();
  run.user = caller.user.name;
  run.started = caller.team.now();
  PutRun(*caller.team.workspace.Connect(), run);
  return {std::move(run)};
}

void Begin(const AuthorizedSession& session, const Item& item, ActiveRun& run) {
  ThrowIfCancelled();
  session.team().RequireRoom();
  run.status = "running";
  if (++run.attempts == 1) run.started = session.team().now();
  PutRun(session.records(), run);
  if (run.attempts > 1) return;
  run.trace.job = JobOf(session.records(), item);
  TellOpenLineage(session.team(), run, run.trace);
}

void Conclude(Team& team, ActiveRun& run, const std::function<void()>& work) {
  try {
    work();
    run.status = "ok";
  } catch (const std::exception& error) {
    const auto* own = dynamic_cast<const Error*>(&error);
    run.interrupted = own != nullptr && own->kind() == Error::Kind::kInterrupted;
    if (run.interrupted && team.is_stopping && IsUnbegunFiring(run)) return;
    run.status = "failed";
    run.error = run.interrupted ? WhyStopped(team, run) : Told(error);
  }
  End(team, run);
}

void Skip(Team& team, WorkspaceRun& run, const std::string& why) {
  run.status = "skipped";
  run.started = run.ended = team.now();
  run.notes = {why};
  RecordEnd(team, run, {});
}

std::vector<WorkspaceRun> ConcludeInterruptedRuns(Team& team) {
  const std::shared_ptr<SqliteDatabase> records = team.workspace.Connect();
  std::vector<WorkspaceRun> firings;
  for (WorkspaceRun& found : UnfinishedRuns(*records)) {
    if (IsUnbegunFiring(found)) {
      firings.push_back(std::move(found));
    } else if (found.step > 0 && found.attempts == 0) {
      Skip(team, found, "The server stopped before its turn.");
    } else {
      ActiveRun run{found, {JobOf(*records, FindItem(*records, found.item).value())}};
      run.status = "failed";
      run.interrupted = true;
      run.error = kServerStopped;
      End(team, run);
    }
  }
  return firings;
}

}  // namespace weir
