#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "commands/run_flow.h"

namespace weir::editor {

enum class RunPhase { kIdle, kWaiting, kRunning, kEnded };

struct PeriodCount {
  size_t done = 0;
  size_t total = 0;
};

struct RunState {
  uint64_t number = 0;
  RunPhase phase = RunPhase::kIdle;
  store::RunOutcome outcome = store::RunOutcome::kOk;  // Once it has ended.
  std::string environment;
  size_t done = 0;
  size_t total = 0;
  std::vector<std::string> running;
  std::map<std::string, store::NodeStatus> ended;
  std::map<std::string, PeriodCount> periods;  // Of the nodes that are computing some.
  std::string summary;
  std::vector<Diagnostic> problems;
  std::vector<std::string> sources;  // As in its report.

  bool IsActive() const { return phase == RunPhase::kWaiting || phase == RunPhase::kRunning; }
  // Its phase, or else its outcome, as the API names it.
  std::string_view status() const;
};

struct RunRequest {
  std::string node;  // Empty for the whole flow.
  bool only_ancestors = false;
  bool force = false;
  std::vector<std::string> full_tables;  // For an extract.
  bool accept_drift = false;
  // For a flow.
  bool resume = false;
  std::string backfill;
  bool rebuild = false;  // The table of `node`.
};

commands::RunOptions EditorRun(const graph::FlowOptions& flow, const RunRequest& request);

// One run at a time, in the background, which any thread may watch or stop.
class LiveRun : private exec::Progress {
 public:
  ~LiveRun() override { Cancel(); }

  using Work = std::function<exec::RunReport(exec::Progress&, const store::Store::WaitNotice&)>;

  // Throws a conflict while a run is active.
  void Start(const std::string& environment, Work work);
  // On this thread, once none is.
  exec::RunReport Perform(const std::string& environment, const Work& work);
  void Cancel() { cancelled_ = true; }
  RunState state() const;
  // For a short change of what runs write. Throws a conflict while a run is active, and none begins
  // until `change` has returned.
  void BetweenRuns(const std::function<void()>& change);
  // Heeds an interrupt.
  void WaitUntilIdle() const;

 private:
  void NodeEnded(const store::NodeReport& node) override;
  void Working(size_t done, size_t total, const std::vector<std::string>& running) override;
  void PeriodsDone(const std::string& node, size_t done, size_t total) override;
  bool Begin(const std::string& environment);
  exec::RunReport Run(const Work& work);

  std::mutex starting_;
  mutable std::mutex mutex_;
  RunState state_;
  std::atomic<bool> cancelled_ = false;
  std::jthread thread_;
};

}  // namespace weir::editor
