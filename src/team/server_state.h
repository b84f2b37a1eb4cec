#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "base/clock.h"
#include "base/stoppable_work.h"
#include "commands/server_options.h"
#include "team/auth/sign_in_throttle.h"
#include "team/flows/old_result_sweeper.h"
#include "team/notify/notification_queue.h"
#include "team/records/data_folder.h"
#include "team/records/deferred_writes.h"
#include "team/runs/background_threads.h"
#include "team/runs/fair_queue.h"

namespace weir::editor {
class ViewFiles;
struct Worktree;
}  // namespace weir::editor

namespace weir::exec {
class WorkerPool;
}  // namespace weir::exec

namespace weir::team {

class ExportedFiles;

using Clock = std::function<int64_t()>;

// All that a team server holds while it runs.
class Team {
 public:
  // `key` is the one for secrets, or empty for the data folder's own.
  Team(commands::TeamSettings chosen, const std::string& key, Clock clock = UnixMilliseconds);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  editor::Worktree& WorktreeOf(const std::string& flow);
  // Removes what is no longer needed. For a timer.
  void Tidy();
  bool IsIdle();
  // Why the server cannot do its work now, or nothing.
  std::string HealthProblem();
  // For work that is about to store more than a record.
  void RequireRoom();

  const commands::TeamSettings settings;
  const std::map<std::string, std::string> interpreters;  // By language.
  const std::map<std::string, std::string> engines;       // The programs of those besides DuckDB.
  const Clock now;
  const int64_t started = now();
  DataFolder data_folder;
  DeferredWrites deferred{data_folder};
  SignInThrottle throttle;
  // Editors' questions, queries that someone waits for, and all that runs in the background.
  FairQueue questions;
  FairQueue queries;
  FairQueue runs;
  FairQueue writes{
      {.slots = SIZE_MAX, .slots_each = 1, .most_waiting = 2000, .most_waiting_each = 20}};
  StoppableWork stoppable_work;
  NotificationQueue lineage{"openlineage", 12, NotificationQueue::Receivers::kOne};
  NotificationQueue webhooks{"webhook", 3, NotificationQueue::Receivers::kMany};
  std::atomic<bool> is_stopping = false;
  const std::unique_ptr<exec::WorkerPool> pool;
  const std::unique_ptr<editor::ViewFiles> views;
  const std::unique_ptr<ExportedFiles> exports;

 private:
  OldResultSweeper sweeper_;
  std::mutex worktrees_mutex_;
  std::map<std::string, std::unique_ptr<editor::Worktree>> worktrees_;

 public:
  BackgroundThreads background{stoppable_work};  // Last, since its threads use the rest.
};

}  // namespace weir::team
