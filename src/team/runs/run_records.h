#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/sqlite.h"

namespace weir {

// A write of a datasource, or a run of a flow, an extract or a flow group.
struct WorkspaceRun {
  std::string id;
  std::string item;
  std::string user;                // A name.
  std::string status = "waiting";  // Then running, and ok, failed or skipped.
  int64_t started = 0;
  int64_t ended = 0;
  int64_t rows = 0;
  std::string datasource;  // That it wrote, or whose contract it broke.
  std::string error;
  std::vector<std::string> notes;
  std::string cause = "user";  // Or schedule, group or flow.
  std::string parent;          // The run that it is part of,
  int64_t step = 0;            // and where in a group, from 1.
  int64_t slot = 0;
  std::string environment;
  std::string node;  // Of a flow that is run only in part.
  bool interrupted = false;
  int64_t attempts = 0;
  std::vector<std::string> sources;  // The items that its error, notes and log may tell of.
  int64_t number = 0;                // Given when it is first stored.

  bool HasEnded() const { return status != "waiting" && status != "running"; }
};

// Does nothing once its item is gone.
void PutRun(SqliteDatabase& records, WorkspaceRun& run);
std::optional<WorkspaceRun> FindWorkspaceRun(SqliteDatabase& records, const std::string& id);
// The newest that is the item's own, or that wrote it, and was neither skipped nor of a part.
std::optional<WorkspaceRun> LastRunOf(SqliteDatabase& records, const std::string& item);
// Of the whole item.
std::optional<WorkspaceRun> LastSuccessOf(SqliteDatabase& records, const std::string& item);
// Of a whole flow or extract, in one environment. With `only_success`, the last that succeeded.
std::optional<WorkspaceRun> LastRunIn(SqliteDatabase& records, const std::string& item,
                                      const std::string& environment, bool only_success);
std::vector<WorkspaceRun> UnfinishedRuns(SqliteDatabase& records);
std::vector<WorkspaceRun> UnfinishedRunsOf(SqliteDatabase& records, const std::string& item);
std::vector<WorkspaceRun> CellsOf(SqliteDatabase& records, const std::string& run);
std::vector<std::pair<std::string, int64_t>> CountRuns(SqliteDatabase& records);  // By status.

// An empty field passes every run.
struct RunFilter {
  int64_t before = INT64_MAX;  // A number.
  int64_t since = 0;           // A time.
  std::string item;
  std::string kind;
  std::string status;
  std::string cause;
  std::string user;
  std::string text;  // In its item's name.
};

// Newest first, until `take` returns false.
void ListRuns(SqliteDatabase& records, const RunFilter& filter,
              const std::function<bool(WorkspaceRun)>& take);

// What is too large to come with each run.
struct RunLog {
  std::string text;
  std::string findings;  // JSON.
};

void PutRunLog(SqliteDatabase& records, const std::string& run, const RunLog& log);
RunLog LogOf(SqliteDatabase& records, const std::string& run);

// Leaves each item's last run and last success, and a group's cells with it.
void ForgetRunsBefore(SqliteDatabase& records, int64_t time);

}  // namespace weir
