#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <set>

#include "base/process.h"
#include "protocol/jobs.h"

namespace weir::exec {

// A weir-worker that starts with the first job, and again after a crash.
//
// A confined one has neither the network nor any login. Each job that needs them gets a process of
// its own, a fetcher, which has ended when the job's reply is given. Loads of one snapshot
// share a fetcher, which ends with the snapshot.
class Worker {
 public:
  // `started` is from StartProgram, and then the settings have no confinement.
  explicit Worker(protocol::Settings settings, std::unique_ptr<ChildProcess> started = {});
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;
  ~Worker();

  // For one who will need a worker, and does not have its settings yet.
  static std::unique_ptr<ChildProcess> StartProgram();
  // Has the process get ready for a job that is to come.
  void Start() { Main(); }
  // Returns the id that the job's replies carry. One that `runs_aside` neither waits for the other
  // jobs nor holds them up.
  uint64_t Submit(protocol::Job job, bool runs_aside = false);
  // When the process dies, each unfinished job gets a Failure that counts as out of memory, since
  // running it alone may help.
  std::optional<protocol::Reply> Receive(std::chrono::milliseconds timeout);
  // Runs one job to its final reply. Other jobs' replies wait for Receive.
  protocol::Reply Call(protocol::Job job, const std::function<void(Rows)>& on_rows = {});

  // Once no load that names it is left to come or to end.
  void EndSnapshot(const std::string& name);

  // Kills the process, once it has cancelled what databases do for it, and forgets its jobs.
  void Stop();

  // Whether an idle process has died, or has said that it cannot start.
  bool HasEnded() const;
  // Nothing that it did for one user is left to meet the next.
  bool IsClean() const;
  const protocol::Settings& settings() const { return settings_; }

 private:
  struct Process {
    explicit Process(const protocol::Settings& settings,
                     std::unique_ptr<ChildProcess> started = {});

    std::unique_ptr<ChildProcess> child;
    std::set<uint64_t> unfinished;
    bool used_database = false;
    bool is_fetcher = false;
    // Of a fetcher that loads: the file that it holds open, and its one login.
    std::string file;
    std::string login;
    std::set<std::string> snapshots;  // Those that it holds.

    bool IsDone() const { return is_fetcher && unfinished.empty() && snapshots.empty(); }
  };

  Process& Main();
  // Null while a fetcher with another login holds the job's file.
  Process* ProcessFor(const protocol::Job& job);
  void Dispatch();
  void ReadReply(std::chrono::milliseconds timeout);

  protocol::Settings settings_;
  std::list<Process> processes_;
  uint64_t last_id_ = 0;
  std::deque<protocol::Request> undispatched_;
  std::deque<protocol::Reply> replies_;
};

// For those who may never need a worker.
using WorkerSource = std::function<Worker&()>;

}  // namespace weir::exec
