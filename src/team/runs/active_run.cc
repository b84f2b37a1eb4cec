#include "team/runs/active_run.h"

#include "base/cancellation.h"
#include "base/log.h"
#include "team/error_text.h"
#include "team/notify/webhooks.h"
#include "team/schedules/schedule_records.h"

namespace weir::team {
namespace {

constexpr const char* kServerStopped = "it was interrupted when the server stopped";

std::string WhyStopped(Team& team, const ItemRun& run) {
  if (team.is_stopping) return kServerStopped;
  const std::string off =
      FindSchedule(*team.data_folder.Connect(), run.item).value_or(Schedule()).switched_off;
  return run.cause == ItemRun::Cause::kSchedule && !off.empty() ? "it was stopped, since " + off
                                                                : "it was stopped";
}

void RecordEnd(Team& team, ItemRun run, RunLog log) {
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
  Log(run.status == ItemRun::Status::kOk ? "info" : "warning", "run",
      {{"run", run.id},
       {"item", run.item},
       {"user", run.user},
       {"cause", std::string(NameOf(run.cause))},
       {"status", std::string(NameOf(run.status))},
       {"milliseconds", run.ended - run.started}});
  SendOpenLineageEvent(team, run, run.trace);
  NotifyWebhook(team, run);
}

}  // namespace

ActiveRun NewRun(const Caller& caller, ItemRun run) {
  run.id = NewId();
  run.user = caller.user.name;
  run.started = caller.team.now();
  PutRun(*caller.team.data_folder.Connect(), run);
  return {std::move(run)};
}

void BeginRun(const AuthorizedSession& session, const Item& item, ActiveRun& run) {
  ThrowIfCancelled();
  session.team().RequireRoom();
  run.status = ItemRun::Status::kRunning;
  if (++run.attempts == 1) run.started = session.team().now();
  PutRun(session.records(), run);
  if (run.attempts > 1) return;
  run.trace.job = JobOf(session.records(), item);
  SendOpenLineageEvent(session.team(), run, run.trace);
}

void RecordOutcomeOf(Team& team, ActiveRun& run, const std::function<void()>& work) {
  try {
    work();
    run.status = ItemRun::Status::kOk;
  } catch (const std::exception& error) {
    const auto* own = dynamic_cast<const Error*>(&error);
    run.interrupted = own != nullptr && own->kind() == Error::Kind::kInterrupted;
    if (run.interrupted && team.is_stopping && run.IsUnbegunFiring()) return;
    run.status = ItemRun::Status::kFailed;
    run.error = run.interrupted ? WhyStopped(team, run) : ErrorInOneLine(error);
  }
  End(team, run);
}

void SkipRun(Team& team, ItemRun& run, const std::string& why) {
  run.status = ItemRun::Status::kSkipped;
  run.started = run.ended = team.now();
  run.notes = {why};
  RecordEnd(team, run, {});
}

std::vector<ItemRun> EndInterruptedRuns(Team& team) {
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  std::vector<ItemRun> firings;
  for (ItemRun& found : UnfinishedRuns(*records)) {
    if (found.IsUnbegunFiring()) {
      firings.push_back(std::move(found));
    } else if (found.step > 0 && found.attempts == 0) {
      SkipRun(team, found, "The server stopped before its turn.");
    } else {
      ActiveRun run{found, {JobOf(*records, FindItem(*records, found.item).value())}};
      run.status = ItemRun::Status::kFailed;
      run.interrupted = true;
      run.error = kServerStopped;
      End(team, run);
    }
  }
  return firings;
}

}  // namespace weir::team
