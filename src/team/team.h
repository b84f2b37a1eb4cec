#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <mutex>

#include "base/cancellation.h"
#include "base/clock.h"
#include "commands/server_options.h"
#include "graph/tenancy.h"
#include "team/auth/account_records.h"
#include "team/auth/sign_in_throttle.h"
#include "team/flows/old_result_sweeper.h"
#include "team/notify/notification_queue.h"
#include "team/records/data_folder.h"
#include "team/records/deferred_writes.h"
#include "team/runs/background_threads.h"
#include "team/runs/fair_queue.h"

namespace weir {

class Exports;
class ViewFiles;
class WorkerPool;
struct Worktree;

using Clock = std::function<int64_t()>;

// All that a team server holds while it runs.
class Team {
 public:
  // `key` is the one for secrets, or empty for the data folder's own.
  Team(TeamSettings chosen, const std::string& key, Clock clock = UnixMilliseconds);
  Team(const Team&) = delete;
  Team& operator=(const Team&) = delete;
  ~Team();

  // Nothing but a temporary folder, which all who give this `name` share.
  Tenancy Enclosure(const std::string& name) const;
  Worktree& WorktreeOf(const std::string& flow);
  // Removes what is no longer needed. For a timer.
  void Tidy();
  bool IsIdle();
  // Why the server cannot do its work now, or nothing.
  std::string Trouble();
  // For work that is about to store more than a record.
  void RequireRoom();

  const TeamSettings settings;
  const std::map<std::string, std::string> interpreters;  // By language.
  const std::map<std::string, std::string> engines;       // The programs of those besides DuckDB.
  const Clock now;
  const int64_t started = now();
  Workspace workspace;
  DeferredWrites deferred{workspace};
  Throttle throttle;
  // Editors' questions, queries that someone waits for, and all that runs in the background.
  Queue questions;
  Queue queries;
  Queue runs;
  Queue writes{{.slots = SIZE_MAX, .slots_each = 1, .most_waiting = 2000, .most_waiting_each = 20}};
  Stoppers stoppers;
  Outbox lineage{"openlineage", 12, Outbox::Receivers::kOne};
  Outbox webhooks{"webhook", 3, Outbox::Receivers::kMany};
  std::atomic<bool> is_stopping = false;
  const std::unique_ptr<WorkerPool> pool;
  const std::unique_ptr<ViewFiles> views;
  const std::unique_ptr<Exports> exports;

 private:
  Sweeper sweeper_;
  std::mutex worktrees_mutex_;
  std::map<std::string, std::unique_ptr<Worktree>> worktrees_;

 public:
  Background background{stoppers};  // Last, since its threads use the rest.
};

// The version of a record on which a change was made. A transaction that finds another one does
// not commit.
struct Precondition {
  std::function<std::string(SqliteDatabase&)> read_version;
  std::optional<std::string> seen;  // Nothing for whatever is there.
  std::string committed;            // What the change has made it.
};

// Who asks. Each use case checks, as it starts, what they may do at that moment.
struct Caller {
  Team& team;
  User user;
  std::string address;
  std::shared_ptr<Precondition> precondition;  // Null unless the request replaces a record.
};

// A slot in a queue, and a limit to the time in it.
class Turn {
 public:
  Turn(Queue& queue, const std::string& owner, int64_t seconds);

  // `error` itself, unless it is the interrupt of this turn's limit.
  Error Explain(const Error& error) const;

 private:
  std::shared_ptr<void> slot_;
  int64_t seconds_;
  Stopwatch stopwatch_;
  Cancellation deadline_{[this] { return stopwatch_.Milliseconds() >= seconds_ * 1000; }};
};

template <class Work>
auto InTurn(Queue& queue, const Caller& caller, const Work& work) {
  const TeamSettings& settings = caller.team.settings;
  const Turn turn(queue, caller.user.id,
                  &queue == &caller.team.runs ? settings.run_seconds : settings.query_seconds);
  try {
    return work();
  } catch (const Error& error) {
    throw turn.Explain(error);
  }
}

// An error as one line, with its hint.
std::string Told(const std::exception& error);

}  // namespace weir
