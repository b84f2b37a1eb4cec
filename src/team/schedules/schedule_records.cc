#include "team/schedules/schedule_records.h"

#include <algorithm>

#include "base/diagnostic.h"
#include "team/auth/account_records.h"
#include "team/auth/secrets.h"
#include "team/schedules/cron.h"

namespace weir::team {
namespace {

Schedule ReadSchedule(const Cursor& row) {
  return {row.Text(0),    row.Text(1),         row.Text(2),         row.Text(3),
          row.Text(4),    row.Integer(5),      row.Text(6),         row.Text(7),
          row.Integer(8), row.Integer(9) != 0, row.Integer(10) != 0};
}

std::vector<Schedule> Due(SqliteDatabase& records, int64_t now) {
  return records
      .Query("SELECT * FROM schedules WHERE next BETWEEN 1 AND ? AND NOT is_paused ORDER BY next",
             now)
      .All(ReadSchedule);
}

ItemRun Fire(SqliteDatabase& records, Schedule schedule, int64_t now) {
  ItemRun run{.id = NewId(),
              .item = schedule.item,
              .user = FindUser(records, schedule.user).value().name,
              .started = now,
              .cause = ItemRun::Cause::kSchedule,
              .slot = schedule.next,
              .environment = schedule.environment};
  try {
    const Cron cron(schedule.cron, schedule.timezone);
    schedule.next = cron.Next(now);
    if (cron.Next(run.slot) <= now) run.notes = {"It makes up for several slots that were missed."};
  } catch (const Error& error) {  // The machine has lost its time zone.
    schedule.SwitchOff(error.what(), "", now);
  }
  // A cell whose step has not come may never run.
  const auto does_the_same = [&](const ItemRun& other) {
    return other.environment == run.environment && other.node.empty() &&
           (other.step == 0 || other.attempts > 0);
  };
  if (std::ranges::any_of(UnfinishedRunsOf(records, run.item), does_the_same)) {
    run.status = ItemRun::Status::kSkipped;
    run.ended = now;
    run.notes = {"The last run was still going."};
  }
  PutSchedule(records, schedule);
  PutRun(records, run);
  return run;
}

}  // namespace

void Schedule::SwitchOff(std::string why, std::string changed_item, int64_t now) {
  switched_off = std::move(why);
  changed = std::move(changed_item);
  owes_webhook = next != 0;
  off_since = next != 0 ? now : 0;
  next = 0;
  is_paused = false;
}

std::optional<Schedule> FindSchedule(SqliteDatabase& records, const std::string& item) {
  return records.Query("SELECT * FROM schedules WHERE item = ?", item).First(ReadSchedule);
}

std::vector<Schedule> AllSchedules(SqliteDatabase& records) {
  return records.Query("SELECT * FROM schedules ORDER BY next = 0, next").All(ReadSchedule);
}

void PutSchedule(SqliteDatabase& records, const Schedule& schedule) {
  records.Run("REPLACE INTO schedules VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", schedule.item,
              schedule.cron, schedule.timezone, schedule.environment, schedule.user, schedule.next,
              schedule.switched_off, schedule.changed, schedule.off_since, schedule.owes_webhook,
              schedule.is_paused);
}

void RemoveSchedule(SqliteDatabase& records, const std::string& item) {
  records.Run("DELETE FROM schedules WHERE item = ?", item);
}

std::vector<Schedule> TakeSchedulesThatOweAWebhook(SqliteDatabase& records) {
  if (!records.Query("SELECT 1 FROM schedules WHERE owes_webhook").Next()) return {};
  Transaction transaction(records, Transaction::Kind::kWrite);
  std::vector<Schedule> owing =
      records.Query("SELECT * FROM schedules WHERE owes_webhook").All(ReadSchedule);
  records.Run("UPDATE schedules SET owes_webhook = 0 WHERE owes_webhook");
  transaction.Commit();
  return owing;
}

int64_t PauseUnattendedWork(SqliteDatabase& records, int64_t now) {
  Transaction transaction(records, Transaction::Kind::kWrite);
  records.Run("UPDATE schedules SET is_paused = next <> 0, owes_webhook = 0");
  for (ItemRun& run : UnfinishedRuns(records)) {
    if (run.IsUnbegunFiring()) {
      records.Run("UPDATE schedules SET next = min(next, ?) WHERE item = ?", run.slot, run.item);
      records.Run("DELETE FROM runs WHERE id = ?", run.id);
      continue;
    }
    run.ended = now;
    run.interrupted = run.attempts > 0;
    run.status = run.interrupted ? ItemRun::Status::kFailed : ItemRun::Status::kSkipped;
    if (run.interrupted) {
      run.error = "it had not ended when the backup was taken";
    } else {
      run.notes = {"It had not begun when the backup was taken."};
    }
    PutRun(records, run);
  }
  transaction.Commit();
  return CountPausedSchedules(records);
}

int64_t CountPausedSchedules(SqliteDatabase& records) {
  Cursor row = records.Query("SELECT count(*) FROM schedules WHERE is_paused");
  return row.Next() ? row.Integer(0) : 0;
}

void ResumePausedSchedules(SqliteDatabase& records) {
  records.Run("UPDATE schedules SET is_paused = 0");
}

std::vector<ItemRun> FireDueSchedules(SqliteDatabase& records, int64_t now) {
  std::vector<ItemRun> runs;
  if (Due(records, now).empty()) return runs;
  Transaction transaction(records, Transaction::Kind::kWrite);
  for (const Schedule& schedule : Due(records, now)) runs.push_back(Fire(records, schedule, now));
  transaction.Commit();
  return runs;
}

}  // namespace weir::team
