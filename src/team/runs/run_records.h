#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/sqlite.h"
#include "team/records/item_kinds.h"

namespace weir::team {

// A write of a datasource, or a run of a flow, an extract or a flow group.
struct ItemRun {
  enum class Status { kWaiting, kRunning, kOk, kFailed, kSkipped };
  // A flow causes the writes of its datasources, and a datasource's refresh a run of its flow.
  enum class Cause { kUser, kSchedule, kGroup, kFlow, kDatasource };

  std::string id;
  std::string item;
  std::string user;  // A name.
  Status status = Status::kWaiting;
  int64_t started = 0;
  int64_t ended = 0;
  int64_t rows = 0;
  std::string datasource;  // That it wrote, or whose contract it broke.
  std::string error;
  std::vector<std::string> notes;
  Cause cause = Cause::kUser;
  std::string parent;  // The run that it is part of,
  int64_t step = 0;    // and where in a group, from 1.
  int64_t slot = 0;
  std::string environment;
  std::string node;  // Of a flow that is run only in part.
  bool interrupted = false;
  int64_t attempts = 0;
  std::vector<std::string> sources;  // The items that its error, notes and log may tell of.
  int64_t number = 0;                // Given when it is first stored.

  bool HasEnded() const { return status != Status::kWaiting && status != Status::kRunning; }
  bool IsUnbegunFiring() const { return cause == Cause::kSchedule && attempts == 0; }
};

std::string_view NameOf(ItemRun::Status status);
std::optional<ItemRun::Status> FindItemRunStatus(std::string_view name);

std::string_view NameOf(ItemRun::Cause cause);
std::optional<ItemRun::Cause> FindRunCause(std::string_view name);

// Does nothing once its item is gone.
void PutRun(SqliteDatabase& records, ItemRun& run);
std::optional<ItemRun> FindItemRun(SqliteDatabase& records, const std::string& id);
// The newest that is the item's own, or that wrote it, and was neither skipped nor of a part.
std::optional<ItemRun> LastRunOf(SqliteDatabase& records, const std::string& item);
// Of the whole item.
std::optional<ItemRun> LastSuccessOf(SqliteDatabase& records, const std::string& item);
// Of a whole flow or extract, in one environment. With `only_success`, the last that succeeded.
std::optional<ItemRun> LastRunIn(SqliteDatabase& records, const std::string& item,
                                 const std::string& environment, bool only_success);
std::vector<ItemRun> UnfinishedRuns(SqliteDatabase& records);
std::vector<ItemRun> UnfinishedRunsOf(SqliteDatabase& records, const std::string& item);
std::vector<ItemRun> CellsOf(SqliteDatabase& records, const std::string& run);
std::vector<std::pair<std::string, int64_t>> CountRuns(SqliteDatabase& records);  // By status.

// An empty field passes every run.
struct RunFilter {
  int64_t before = INT64_MAX;  // A number.
  int64_t since = 0;           // A time.
  std::string item;
  std::optional<ItemKind> kind;
  std::optional<ItemRun::Status> status;
  std::optional<ItemRun::Cause> cause;
  std::string user;
  std::string text;  // In its item's name.
};

// Newest first, until `take` returns false.
void ListRuns(SqliteDatabase& records, const RunFilter& filter,
              const std::function<bool(ItemRun)>& take);

// What is too large to come with each run.
struct RunLog {
  std::string text;
  std::string findings;  // JSON.
};

void PutRunLog(SqliteDatabase& records, const std::string& run, const RunLog& log);
RunLog LogOf(SqliteDatabase& records, const std::string& run);

// Leaves each item's last run and last success, and a group's cells with it.
void ForgetRunsBefore(SqliteDatabase& records, int64_t time);

}  // namespace weir::team
