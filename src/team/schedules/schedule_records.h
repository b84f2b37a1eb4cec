#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/runs/run_records.h"

namespace weir::team {

struct Schedule {
  std::string item;
  std::string cron;
  std::string timezone;
  std::string environment;
  std::string user;          // The id of the one whose rights it has.
  int64_t next = 0;          // 0 while it is off.
  std::string switched_off;  // Why, if another user's change did it.
  std::string changed;       // The item or folder that they changed.
  int64_t off_since = 0;     // 0 if it was off already, so that its owner need not be told.
  bool owes_webhook = false;
  bool is_paused = false;  // It came from a backup, and nobody has resumed or saved it since.

  bool Fires() const { return next != 0 && !is_paused; }
  void SwitchOff(std::string why, std::string changed_item, int64_t now);
};

std::optional<Schedule> FindSchedule(SqliteDatabase& records, const std::string& item);
// The next to fire first, and those that are off last.
std::vector<Schedule> AllSchedules(SqliteDatabase& records);
void PutSchedule(SqliteDatabase& records, const Schedule& schedule);
void RemoveSchedule(SqliteDatabase& records, const std::string& item);

// Those that owe their webhook the news that they were switched off, which they then no longer do.
std::vector<Schedule> TakeSchedulesThatOweAWebhook(SqliteDatabase& records);

// For a restored copy of the records, which must not repeat what the original does. It pauses each
// schedule that is on, puts back the firings that had not begun, and ends all other runs. Returns
// how many schedules are paused.
int64_t PauseUnattendedWork(SqliteDatabase& records, int64_t now);
int64_t CountPausedSchedules(SqliteDatabase& records);
void ResumePausedSchedules(SqliteDatabase& records);

// One transaction records a run for each schedule that is due and moves the schedule on, so that a
// slot is neither lost nor fired twice. Slots that were missed make one run. Returns the runs: each
// waits, or was skipped because its item has an unfinished one.
std::vector<ItemRun> FireDueSchedules(SqliteDatabase& records, int64_t now);

}  // namespace weir::team
