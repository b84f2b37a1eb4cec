#include "editor/live_run.h"

#include "base/cancellation.h"
#include "base/enum_names.h"
#include "base/text.h"
#include "commands/flow_session.h"
#include "plan/selection.h"

namespace weir::editor {
namespace {

// What a node, or a component's use, reads from outside itself.
std::vector<std::string> ParentsOf(const graph::FlowOptions& options, const std::string& id) {
  const graph::Flow flow = commands::WiredFlows().Load(options);
  const std::vector<bool> own = plan::MatchNodes(flow, {id});
  std::vector<std::string> parents;
  for (size_t node = 0; node < own.size(); ++node) {
    for (const size_t parent : flow.nodes[node].parents) {
      if (own[node] && !own[parent]) parents.push_back(flow.nodes[parent].id);
    }
  }
  if (parents.empty()) throw Error::Refused("'" + id + "' has no ancestors");
  return parents;
}

}  // namespace

std::string_view RunState::status() const {
  constexpr std::array<std::string_view, 3> kPhases = {"idle", "waiting", "running"};
  return phase == RunPhase::kEnded ? store::NameOf(outcome) : NameIn(kPhases, phase);
}

commands::RunOptions EditorRun(const graph::FlowOptions& flow, const RunRequest& request) {
  commands::RunOptions options{flow,
                               {.keep = graph::Keep::kAll,
                                .force = request.force,
                                .resume = request.resume,
                                .despite_other_errors = !request.node.empty()}};
  options.choices.accept_drift = request.accept_drift;
  options.choices.backfill = request.backfill;
  if (request.rebuild) options.choices.rebuild = {request.node};
  if (!request.node.empty())
    options.choices.select =
        request.only_ancestors ? ParentsOf(flow, request.node) : std::vector{request.node};
  return options;
}

bool LiveRun::Begin(const std::string& environment) {
  const std::lock_guard lock(mutex_);
  if (state_.IsActive()) return false;
  state_ = {.number = state_.number + 1, .phase = RunPhase::kRunning, .environment = environment};
  cancelled_ = false;
  return true;
}

void LiveRun::Start(const std::string& environment, Work work) {
  const std::lock_guard starting(starting_);
  if (!Begin(environment)) throw Error::Conflict("it has a run already");
  thread_ = std::jthread([this, work = std::move(work)] { Run(work); });
}

exec::RunReport LiveRun::Perform(const std::string& environment, const Work& work) {
  const auto begin = [&] {
    const std::lock_guard starting(starting_);
    return Begin(environment);
  };
  while (!begin()) WaitUntilIdle();
  return Run(work);
}

void LiveRun::BetweenRuns(const std::function<void()>& change) {
  const std::lock_guard starting(starting_);
  if (state().IsActive()) throw Error::Conflict("a table cannot be changed while its flow runs");
  change();
}

exec::RunReport LiveRun::Run(const Work& work) {
  const auto on_wait = [this](const std::string& holder) {
    const std::lock_guard lock(mutex_);
    state_.phase = RunPhase::kWaiting;
    state_.summary = "waiting for " + holder;
  };
  exec::RunReport report;
  std::string summary;
  try {
    const Cancellation cancellation([this] { return cancelled_.load(); });
    report = work(*this, on_wait);
    summary = report.Summary();
  } catch (const Error& error) {
    report.Add(error);
    summary = report.interrupted ? "nothing ran" : error.what();
  } catch (const std::exception& error) {
    report.Add(Error::Failed(summary = error.what()));
  }
  const std::lock_guard lock(mutex_);
  state_.phase = RunPhase::kEnded;
  state_.outcome = report.Outcome();
  state_.summary = summary;
  state_.problems = report.problems;
  state_.sources = report.sources;
  state_.running.clear();
  state_.periods.clear();
  state_.done = state_.total = report.nodes.size();
  for (const store::NodeReport& node : report.nodes) state_.ended[node.id] = node.status;
  return report;
}

void LiveRun::NodeEnded(const store::NodeReport& node) {
  const std::lock_guard lock(mutex_);
  state_.ended[node.id] = node.status;
  state_.periods.erase(node.id);
}

void LiveRun::PeriodsDone(const std::string& node, size_t done, size_t total) {
  const std::lock_guard lock(mutex_);
  state_.periods[node] = {done, total};
}

void LiveRun::Working(size_t done, size_t total, const std::vector<std::string>& running) {
  const std::lock_guard lock(mutex_);
  state_.phase = RunPhase::kRunning;
  state_.summary.clear();
  state_.done = done;
  state_.total = total;
  state_.running = running;
}

RunState LiveRun::state() const {
  const std::lock_guard lock(mutex_);
  return state_;
}

void LiveRun::WaitUntilIdle() const {
  while (state().IsActive()) Sleep(std::chrono::milliseconds(20));
}

}  // namespace weir::editor
