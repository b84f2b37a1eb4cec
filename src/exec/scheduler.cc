#include "exec/scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "base/hash.h"
#include "exec/attempt.h"
#include "exec/cluster_nodes.h"
#include "exec/database_snapshots.h"
#include "exec/loads.h"
#include "exec/published_types.h"
#include "plan/gate.h"
#include "plan/recipe.h"
#include "protocol/schema.h"

namespace weir {
namespace {

// A node is visited once its parents are done, because only then is its recipe known: that is what
// lets an unchanged result stop the work downstream. A fused node is done without being computed,
// and is reopened, to be stored, if a reader's query fails or no reader computes it.
class Executor {
 public:
  Executor(OpenFlow& open, const Plan& plan, Progress& progress)
      : open_(open),
        nodes_(open.flow().nodes),
        plan_(plan),
        progress_(progress),
        snapshots_(open, plan.included),
        leaving_(open) {
    run_.reports.resize(nodes_.size());
    run_.results.resize(nodes_.size());
    run_.exports.resize(nodes_.size());
    run_.tables.resize(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      run_.reports[i].id = nodes_[i].id;
      unfinished_guards_ += plan.included[i] && IsGuard(nodes_[i]) ? 1 : 0;
      slots_.push_back({.state = plan.included[i] ? State::kWaiting : State::kOutside,
                        .fused = plan.why_stored[i].empty()});
    }
    total_ = static_cast<size_t>(std::ranges::count(plan.included, true));
  }

  Execution Run() && {
    try {
      for (const size_t node : open_.flow().order) Wake(node);
      do {
        RunUntilIdle();
      } while (ReopenUncomputed());
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kInterrupted) throw;
      open_.worker().Stop();
      run_.interrupted = true;
    }
    DropUnfounded();
    CloseGate();
    return std::move(run_);
  }

 private:
  enum class State { kOutside, kWaiting, kBusy, kDone };

  struct Slot {
    State state = State::kOutside;
    bool fused = false;
    bool uncomputed = false;  // It has a new fused result, and no reader has run its SQL yet.
  };

  bool Succeeded(size_t node) const {
    const NodeStatus status = run_.reports[node].status;
    return status != NodeStatus::kFailed && status != NodeStatus::kBlocked;
  }

  void RunUntilIdle() {
    while (true) {
      while (!ready_.empty()) {
        const size_t node = ready_.front();
        ready_.pop_front();
        Visit(node);
      }
      Dispatch();
      if (running_.empty()) return;
      std::vector<std::string> ids;
      for (const auto& [id, attempt] : running_) ids.push_back(nodes_[attempt.node].id);
      progress_.Working(done_, total_, ids);
      if (const std::optional<Reply> reply =
              open_.worker().Receive(std::chrono::milliseconds(80))) {
        Receive(std::move(running_.extract(reply->id).mapped()), *reply);
      }
    }
  }

  void Wake(size_t node) {
    const std::vector<size_t>& parents = nodes_[node].parents;
    const auto is_done = [&](size_t parent) { return slots_[parent].state == State::kDone; };
    if (slots_[node].state != State::kWaiting ||
        !std::all_of(parents.rbegin(), parents.rend(), is_done)) {
      return;
    }
    slots_[node].state = State::kBusy;
    (nodes_[node].code.exported && unfinished_guards_ > 0 ? held_exports_ : ready_).push_back(node);
  }

  // Exports wait until every guard has had its say.
  void FinishGuard() {
    if (--unfinished_guards_ > 0) return;
    ready_.insert(ready_.end(), held_exports_.begin(), held_exports_.end());
    held_exports_.clear();
  }

  // The report of an export whose rows a guard holds back.
  std::optional<NodeReport> HoldBack(size_t node) {
    if (!nodes_[node].code.exported) return std::nullopt;
    if (failed_guards_.empty()) {
      failed_guards_ = FindObstacles(open_.flow(),
                                     [&](size_t n) { return !IsGuard(nodes_[n]) || Succeeded(n); });
    }
    const std::optional<size_t> guard = failed_guards_[node];
    if (!guard) return std::nullopt;
    return NodeReport{
        .id = nodes_[node].id,
        .messages = {{"info", fmt::format("held back, since the check '{}' has not passed",
                                          nodes_[*guard].id)}}};
  }

  // A guard can still lose its footing after that, when a fused node above it fails.
  void CloseGate() {
    failed_guards_.clear();
    for (size_t node = 0; node < nodes_.size(); ++node) {
      std::optional<NodeReport> held = run_.exports[node] ? HoldBack(node) : std::nullopt;
      if (!held) continue;
      run_.reports[node] = std::move(*held);
      run_.results[node].reset();
      run_.exports[node].reset();
    }
  }

  void Finish(size_t node, NodeReport report) {
    report.id = nodes_[node].id;
    if (const std::optional<Result>& result = run_.results[node];
        result && report.status != NodeStatus::kFailed && report.status != NodeStatus::kBlocked) {
      for (const Output& output : result->outputs) {
        leaving_.Note(node, report.outputs.size(), output.schema);
        report.outputs.push_back(
            {output.name, result->IsFused() ? std::nullopt : std::optional(output.rows)});
      }
    }
    const std::optional<Export>& exported = nodes_[node].code.exported;
    const bool is_still_to_send = exported && exported->IsRemote();
    if ((report.status == NodeStatus::kRan && !is_still_to_send) ||
        report.status == NodeStatus::kFailed) {
      progress_.NodeEnded(report);
    }
    run_.reports[node] = std::move(report);
    snapshots_.Release(node);
    slots_[node].state = State::kDone;
    ++done_;
    if (IsGuard(nodes_[node])) FinishGuard();
    for (const size_t child : nodes_[node].children) Wake(child);
  }

  void Visit(size_t node) {
    if (!std::ranges::all_of(nodes_[node].parents, [&](size_t p) { return Succeeded(p); })) {
      return Finish(node, {.status = NodeStatus::kBlocked});
    }
    if (std::optional<NodeReport> held = HoldBack(node)) return Finish(node, std::move(*held));
    try {
      std::string recipe = open_.RecipeOf(node, run_.results);
      if (Reuse(node, Digest(recipe))) return;
      const bool fused = slots_[node].fused;
      if (fused && nodes_[node].code.queries.size() == nodes_[node].outputs().size()) {
        return FinishFused(node, std::move(recipe), {});
      }
      queued_.push_back(
          PrepareAttempt(open_, run_.results, node, fused, std::move(recipe), plan_.force));
      snapshots_.Assign(queued_.back());
      RequireKeptTypes(queued_.back());
      if (MayReuse(node)) ReuseParts(open_, queued_.back());
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kFailed) throw;
      Finish(node, {.status = NodeStatus::kFailed, .errors = error.diagnostics()});
    }
  }

  void RequireKeptTypes(Attempt& attempt) {
    size_t output = attempt.first_query;
    for (Task& task : attempt.job.tasks) {
      if (task.kind != Task::Kind::kTest && task.kind != Task::Kind::kMessage)
        task.kept_types = leaving_.Before(attempt.node, output++);
    }
  }

  // A result of another environment or an earlier run has not been checked against these types.
  bool KeepsTypes(size_t node, const Result& result) {
    if (result.IsFused() || (open_.last()[node] && open_.last()[node]->key == result.key))
      return true;
    for (size_t i = 0; i < result.outputs.size(); ++i) {
      const std::vector<Column> before = leaving_.Before(node, i);
      if (!before.empty() && !TurnedToText(before, StoredColumns(result.outputs[i].schema)).empty())
        return false;
    }
    return true;
  }

  bool MayReuse(size_t node) const {
    return !plan_.force && open_.traits()[node].volatility.empty();
  }

  // A fused result of the same recipe is noted too, as the one that a stored result succeeds.
  bool Reuse(size_t node, const std::string& key) {
    if (!MayReuse(node)) return false;
    std::optional<Result> found = FindReusable(open_, node, key, slots_[node].fused);
    if (!found || !KeepsTypes(node, *found)) return false;
    const Result& result = run_.results[node].emplace(std::move(*found));
    if (result.IsFused() && !slots_[node].fused) return false;
    NodeReport report{.status = NodeStatus::kCached};
    if (!result.checks.empty()) {
      NodeReport checked = NodeReportFromJson(result.checks);
      report.tests = std::move(checked.tests);
      report.messages = std::move(checked.messages);
    }
    Finish(node, std::move(report));
    return true;
  }

  static Result NewResult(std::string recipe, const NodeReport& report) {
    const bool has_checks = !report.tests.empty() || !report.messages.empty();
    std::string sources = SourcesIn(recipe);
    return {.key = Digest(recipe),
            .recipe = std::move(recipe),
            .checks = has_checks ? ToJson(report) : "",
            .sources = std::move(sources)};
  }

  void FinishFused(size_t node, std::string recipe, NodeReport report) {
    Result& result = run_.results[node].emplace(NewResult(std::move(recipe), report));
    for (const std::string& name : nodes_[node].outputs()) {
      result.outputs.push_back({.name = name, .version = Digest(result.key + name)});
    }
    slots_[node].uncomputed = true;
    report.status = NodeStatus::kFused;
    Finish(node, std::move(report));
  }

  // Twice as many jobs as the worker runs, so that it never waits for the next.
  void Dispatch() {
    while (!queued_.empty() &&
           running_.size() < size_t{2} * open_.worker().settings().parallel_jobs) {
      if (!running_.empty() && (queued_.front().alone || running_.begin()->second.alone)) return;
      const uint64_t id = open_.worker().Submit(queued_.front().NextJob());
      running_.emplace(id, std::move(queued_.front()));
      queued_.pop_front();
    }
  }

  void Receive(Attempt attempt, const Reply& reply) {
    const size_t node = attempt.node;
    if (const Failure* failure = FindFailure(reply)) {
      if (failure->out_of_memory && !attempt.alone) return RetryAlone(std::move(attempt));
      const bool has_fused_sql = slots_[node].fused || !attempt.inlined.empty();
      if (has_fused_sql && !attempt.IsLoading()) return RetryUnfused(attempt);
      if (attempt.IsLoading()) return Finish(node, ReadReply(open_, attempt, reply));
    } else if (attempt.IsLoading()) {
      return ReceiveLoad(std::move(attempt), reply);
    }
    NodeReport report = ReadReply(open_, attempt, reply);
    if (!slots_[node].fused) MarkComputed(attempt.inlined);
    if (report.status == NodeStatus::kFailed) return Finish(node, std::move(report));
    if (slots_[node].fused) return FinishFused(node, std::move(attempt.recipe), std::move(report));

    Result result = NewResult(attempt.recipe, report);
    if (attempt.job.partitioning)
      result.checks = WithParts(result.checks, std::get<NodeResult>(reply.body).parts);
    for (size_t i = 0; i < nodes_[node].outputs().size(); ++i) {
      const TaskResult& task = std::get<NodeResult>(reply.body).tasks[i];
      if (attempt.in_cluster) {
        result.outputs.push_back(ClusterOutput(open_, node, i, attempt.in_cluster->tasks[i], task));
        continue;
      }
      open_.store().objects().Stage(task.digest, attempt.job.tasks[i].path,
                                    open_.flow().tenancy != nullptr);
      Output& output =
          result.outputs.emplace_back(Output{nodes_[node].outputs()[i], "", task.digest,
                                             task.schema, static_cast<int64_t>(task.rows)});
      output.version = VersionOf(output, i, result.key, attempt);
    }
    run_.results[node] = std::move(result);
    if (attempt.staged_file) {
      const TaskResult& staged = std::get<NodeResult>(reply.body).tasks.back();
      leaving_.Note(node, nodes_[node].outputs().size(), staged.schema);
      run_.exports[node] = {std::move(*attempt.staged_file), staged.schema, staged.digest};
    }
    Finish(node, std::move(report));
  }

  void ReceiveLoad(Attempt attempt, const Reply& reply) {
    const auto& loaded = std::get<Transferred>(reply.body);
    if (const auto failure = snapshots_.Check(attempt.loads[attempt.loaded.size()], loaded))
      return Finish(attempt.node, ReadReply(open_, attempt, {.body = *failure}));
    attempt.loaded.push_back(loaded);
    if (!attempt.IsLoading()) snapshots_.Release(attempt.node);
    if (nodes_[attempt.node].extracted) return FinishTable(attempt, reply);
    queued_.push_front(std::move(attempt));
  }

  // Its rows are in the generation, so its result is for this run's checks alone.
  void FinishTable(const Attempt& attempt, const Reply& reply) {
    LoadedTable& table = run_.tables[attempt.node].emplace(attempt.loaded[0].table);
    table.recipe = TableRecipe(attempt.loads[0]);
    run_.results[attempt.node] = Result{
        .outputs = {
            {.name = table.name, .object = table.name, .rows = static_cast<int64_t>(table.rows)}}};
    Finish(attempt.node, ReadReply(open_, attempt, reply));
  }

  // Rows that readers already know under a version keep it, so that those readers stay valid.
  std::string VersionOf(const Output& output, size_t position, const std::string& key,
                        const Attempt& attempt) const {
    const auto is_repeatable = [&](size_t n) {
      return open_.traits()[n].shape != Shape::kArbitrary;
    };
    const std::optional<Result>& fused = run_.results[attempt.node];
    if (fused && fused->key == key && is_repeatable(attempt.node) &&
        std::ranges::all_of(attempt.inlined, is_repeatable)) {
      return fused->outputs[position].version;
    }
    if (const std::optional<Result>& last = open_.last()[attempt.node]) {
      for (const Output& before : last->outputs) {
        if (before.object == output.object && before.schema == output.schema) return before.version;
      }
    }
    return Digest(output.object + output.schema);
  }

  void MarkComputed(const std::vector<size_t>& inlined) {
    for (const size_t node : inlined) {
      if (!slots_[node].fused) continue;
      NodeReport& report = run_.reports[node];
      const bool is_news =
          std::exchange(slots_[node].uncomputed, false) || report.status == NodeStatus::kCached;
      report.status = NodeStatus::kFused;
      if (is_news) progress_.NodeEnded(report);
    }
  }

  void RetryAlone(Attempt attempt) {
    for (const Task& task : attempt.job.tasks) {
      if (!task.path.empty()) RemoveTree(task.path);
    }
    attempt.alone = true;
    queued_.push_front(std::move(attempt));
  }

  // DuckDB may move a cast above the join that protected it, so fused SQL can fail where the nodes
  // one by one do not; and if one of them does fail, the error is then its own.
  void RetryUnfused(Attempt& attempt) {
    attempt.staged_file.reset();
    for (const size_t node : attempt.inlined) Reopen(node);
    slots_[attempt.node] = {.state = State::kWaiting};
    for (const size_t node : attempt.inlined) Wake(node);
    Wake(attempt.node);
  }

  void Reopen(size_t node) {
    if (!slots_[node].fused) return;
    slots_[node] = {.state = State::kWaiting};
    --done_;
  }

  // A stale node that is only inlined into blocked or cached readers has not been seen to work.
  bool ReopenUncomputed() {
    std::vector<size_t> last;
    const auto is_uncomputed = [&](size_t node) { return slots_[node].uncomputed; };
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (is_uncomputed(node) && std::ranges::none_of(nodes_[node].children, is_uncomputed)) {
        last.push_back(node);
      }
    }
    for (const size_t node : last) Reopen(node);
    for (const size_t node : last) Wake(node);
    return !last.empty();
  }

  // A fused node can fail after some of its readers succeeded; nothing of theirs is kept.
  void DropUnfounded() {
    for (const size_t node : open_.flow().order) {
      const bool founded =
          slots_[node].state == State::kDone && !slots_[node].uncomputed &&
          std::ranges::all_of(nodes_[node].parents, [&](size_t p) { return Succeeded(p); });
      if (!founded && run_.reports[node].status != NodeStatus::kFailed) {
        run_.reports[node] = {.id = nodes_[node].id, .status = NodeStatus::kBlocked};
      }
      if (Succeeded(node)) continue;
      run_.results[node].reset();
      run_.exports[node].reset();
    }
  }

  OpenFlow& open_;
  const std::vector<Node>& nodes_;
  const Plan& plan_;
  Progress& progress_;
  Snapshots snapshots_;
  LeavingTypes leaving_;
  Execution run_;
  std::vector<Slot> slots_;
  std::deque<size_t> ready_;
  std::deque<size_t> held_exports_;
  size_t unfinished_guards_ = 0;
  std::vector<std::optional<size_t>> failed_guards_;  // By node, once an export has asked.
  std::deque<Attempt> queued_;
  std::map<uint64_t, Attempt> running_;
  size_t done_ = 0;
  size_t total_ = 0;
};

}  // namespace

std::optional<Result> FindReusable(OpenFlow& open, size_t node, const std::string& key,
                                   bool fused) {
  std::optional<Result> found = open.last()[node];
  if (!found || found->key != key || !open.store().IsIntact(*found) || (found->IsFused() && !fused))
    found = open.store().FindResult(key);
  return found && open.clusters().Holds(*found) ? found : std::nullopt;
}

Execution Execute(OpenFlow& open, const Plan& plan, Progress& progress) {
  return Executor(open, plan, progress).Run();
}

}  // namespace weir
