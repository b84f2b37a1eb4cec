#include "exec/scheduler.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>
#include <utility>

#include "exec/database_snapshots.h"
#include "exec/freshness_evidence.h"
#include "exec/kinds/kinds.h"
#include "exec/last_published_types.h"
#include "exec/local_job.h"
#include "exec/rules/node_rules.h"
#include "exec/run_gate.h"
#include "exec/tables/period_run.h"
#include "exec/tables/table_job.h"
#include "exec/work_saver.h"
#include "plan/gate.h"

namespace weir::exec {
namespace {

// What a table's node has to say is of one batch, and not of the table that later runs reuse.
std::string LastingFindings(const graph::Node& node, const store::NodeReport& report) {
  return store::EncodeFindings(
      {report.tests, node.table ? std::vector<Message>() : report.messages});
}

// A node is visited once its parents are done, because only then is its recipe known: that is what
// lets an unchanged result stop the work downstream. One whose visit needs a side job is parked,
// and visited again when that has ended. A fused node is done without being computed, and is
// reopened, to be stored, if a reader's query fails or no reader computes it.
class Scheduler {
 public:
  Scheduler(RunServices& services, NodePreparer& preparer, const plan::RunPlan& plan,
            Progress& progress, Generation* generation)
      : services_(services),
        preparer_(preparer),
        plan_(plan),
        progress_(progress),
        generation_(generation) {
    run_.reports.resize(nodes_.size());
    run_.results.resize(nodes_.size());
    run_.exports.resize(nodes_.size());
    for (size_t i = 0; i < nodes_.size(); ++i) {
      run_.reports[i].id = nodes_[i].id;
      unfinished_guards_ += plan.included[i] && plan::IsGuard(nodes_[i]) ? 1 : 0;
      slots_.push_back(
          {.state = plan.included[i] ? State::kWaiting : State::kOutside, .fused = plan.Fuses(i)});
    }
    for (size_t i = 0; i < plan.given.size(); ++i) {
      if (!(run_.results[i] = plan.given[i])) continue;
      run_.reports[i].status = store::NodeStatus::kCached;
      slots_[i].state = State::kDone;
    }
    total_ = static_cast<size_t>(std::ranges::count(plan.included, true));
    side_jobs_.SetWaits(false);
  }
  Scheduler(const Scheduler&) = delete;
  Scheduler& operator=(const Scheduler&) = delete;
  ~Scheduler() { side_jobs_.SetWaits(true); }

  Execution Run() && {
    try {
      for (const size_t node : flow_.order) Wake(node);
      do {
        RunUntilIdle();
      } while (ReopenUncomputed());
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kInterrupted) throw;
      services_.worker().Stop();
      run_.interrupted = true;
    }
    DropUnfounded();
    gate_.Close(services_.tables());
    for (auto& [node, periods] : periods_) periods.Close(run_.interrupted);
    return std::move(run_);
  }

 private:
  enum class State { kOutside, kWaiting, kBusy, kDone };

  struct Slot {
    State state = State::kOutside;
    bool fused = false;
    bool uncomputed = false;     // It has a new fused result, and no reader has run its SQL yet.
    std::vector<Message> notes;  // From the visits after which it was parked.
    std::optional<store::NodeReport> unchecked;  // It has its result, and its rules are due.
  };

  bool Succeeded(size_t node) const { return HasPassed(run_.reports[node]); }

  NodeWork WorkOn(size_t node) const {
    return {services_, preparer_, node, run_.results, plan_.force, generation_, run_.exports};
  }

  bool IsOneRunningAlone() const { return !running_.empty() && running_.begin()->second.alone; }

  void RunUntilIdle() {
    while (true) {
      for (; !ready_.empty() && !IsOneRunningAlone(); ready_.pop_front()) Visit(ready_.front());
      Dispatch();
      if (running_.empty() && side_jobs_.IsIdle()) return;
      std::vector<std::string> ids;
      for (const auto& [id, attempt] : running_) ids.push_back(nodes_[attempt.node].id);
      for (const auto& [key, node] : parked_) ids.push_back(nodes_[node].id);
      progress_.Working(done_, total_, ids);
      if (generation_ == nullptr && !plan_.is_trial) saver_.SaveIfDue(run_.results);
      std::optional<protocol::Reply> reply =
          services_.worker().Receive(std::chrono::milliseconds(80));
      if (!reply) continue;
      if (const auto* part = std::get_if<protocol::FinishedPart>(&reply->body)) {
        TakePart(running_.at(reply->id), *part);
      } else if (!side_jobs_.Owns(*reply)) {
        Receive(std::move(running_.extract(reply->id).mapped()), *reply);
      } else if (const std::optional<std::string> key = side_jobs_.Take(std::move(*reply))) {
        while (const auto parked = parked_.extract(*key)) ready_.push_back(parked.mapped());
      }
    }
  }

  void TakePart(Attempt& attempt, const protocol::FinishedPart& part) {
    OpenParts(WorkOn(attempt.node), attempt.recipe)
        .Take(part, attempt.RequireLocalJob().reuse.value());
    saver_.NotePart();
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
    gate_.NoteGuard();
    for (const size_t node : std::exchange(unannounced_, {})) Announce(node);
    if (--unfinished_guards_ > 0) return;
    ready_.insert(ready_.end(), held_exports_.begin(), held_exports_.end());
    held_exports_.clear();
  }

  void Finish(size_t node, store::NodeReport report) {
    report.id = nodes_[node].id;
    if (const std::optional<store::Result>& result = run_.results[node];
        result && report.status != store::NodeStatus::kFailed &&
        report.status != store::NodeStatus::kBlocked) {
      report.outputs = store::OutputsOf(*result);
      for (size_t i = 0; i < result->outputs.size(); ++i)
        published_types_.Note(node, i, result->outputs[i].schema);
    }
    run_.reports[node] = std::move(report);
    Announce(node);
    snapshots_.Release(node);
    slots_[node].state = State::kDone;
    ++done_;
    if (plan::IsGuard(nodes_[node])) FinishGuard();
    for (const size_t child : nodes_[node].children) Wake(child);
  }

  // For a node that has its result.
  void FinishOrCheck(size_t node, store::NodeReport report) {
    if (nodes_[node].rules.empty()) return Finish(node, std::move(report));
    slots_[node].unchecked = std::move(report);
    ready_.push_back(node);
  }

  void CheckRules(size_t node) {
    store::NodeReport report = slots_[node].unchecked.value();
    CheckNodeRules(services_, node, run_.results, report);
    std::ranges::move(slots_[node].notes, std::back_inserter(report.messages));
    Finish(node, std::move(report));
  }

  void Announce(size_t node) {
    if (gate_.IsInDoubt(node, services_.tables())) return unannounced_.push_back(node);
    const store::NodeReport& report = run_.reports[node];
    const std::optional<lang::Export>& exported = nodes_[node].code.exported;
    const bool is_still_to_send = exported && exported->IsRemote();
    const std::vector<size_t>& sheets = nodes_[node].sheets;
    if (report.status == store::NodeStatus::kRan && !sheets.empty()) {
      if (node != sheets.back()) return;
      for (const size_t sheet : std::span(sheets).first(sheets.size() - 1))
        progress_.NodeEnded(run_.reports[sheet]);
    }
    if ((report.status == store::NodeStatus::kRan && !is_still_to_send) ||
        report.status == store::NodeStatus::kFailed) {
      progress_.NodeEnded(report);
    }
  }

  void Visit(size_t node) {
    if (slots_[node].state == State::kDone) return;  // Each of its periods asks for a visit.
    if (!std::ranges::all_of(nodes_[node].parents, [&](size_t p) { return Succeeded(p); })) {
      return Finish(node, {.status = store::NodeStatus::kBlocked});
    }
    if (std::optional<store::NodeReport> held = gate_.HoldBack(node))
      return Finish(node, std::move(*held));
    try {
      slots_[node].unchecked    ? CheckRules(node)
      : periods_.contains(node) ? QueuePeriods(node)
                                : ReuseOrQueue(node);
    } catch (const NotReady& waiting) {
      parked_.emplace(waiting.key, node);
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kFailed) throw;
      Finish(node, {.status = store::NodeStatus::kFailed, .errors = error.diagnostics()});
    }
    std::ranges::move(services_.clusters().TakeNotes(), std::back_inserter(slots_[node].notes));
  }

  void ReuseOrQueue(size_t node) {
    const bool fused = slots_[node].fused;
    plan::FreshnessVerdict verdict = walk_.Judge(node, run_.results, fused);
    if (verdict.error) throw Error(*verdict.error);
    // A fused result of the same recipe is noted too, as the one that a stored result succeeds.
    if (verdict.found) run_.results[node] = std::move(verdict.found);
    if (verdict.is_valid) return FinishReused(node, verdict.is_resumed);
    if (nodes_[node].table) services_.tables().RequireContinuable(node);
    if (nodes_[node].HasTable(TableMode::kPeriods)) {
      periods_.try_emplace(node, WorkOn(node), preparer_, std::move(verdict.recipe.value()),
                           progress_);
      return QueuePeriods(node);
    }
    NodeParts& parts = OpenParts(WorkOn(node), verdict.recipe.value());
    if (fused && nodes_[node].code.queries.size() == nodes_[node].outputs().size()) {
      parts.Finish({});
      return FinishFused(node, verdict.recipe.value(), {});
    }

    Attempt attempt = PlanAttempt(WorkOn(node), std::move(verdict.recipe.value()), fused);
    if (nodes_[node].table) AddAccumulation(WorkOn(node), attempt);
    Queue(std::move(attempt));
  }

  void QueuePeriods(size_t node) {
    PeriodRun& periods = periods_.at(node);
    while (std::optional<Attempt> attempt = periods.NextAttempt()) Queue(std::move(*attempt));
    if (std::optional<store::NodeReport> failure = periods.TakeFailure())
      Finish(node, std::move(*failure));
  }

  void Queue(Attempt attempt) {
    const size_t node = attempt.node;
    const std::vector<Message> earlier = std::exchange(slots_[node].notes, {});
    attempt.notes.insert(attempt.notes.begin(), earlier.begin(), earlier.end());
    if (sql::RowFilter filter = preparer_.SentFilter(node); filter.Filters())
      attempt.loads.at(0).filter = std::move(filter);
    snapshots_.Assign(nodes_[node], attempt);
    if (protocol::NodeJob* job = attempt.local_job(); job != nullptr && !attempt.period)
      RequireKeptTypes(node, attempt.first_query, *job);
    OfferParts(WorkOn(node), attempt);
    queued_.push_back(std::move(attempt));
  }

  void FinishReused(size_t node, bool is_resumed) {
    store::NodeReport report = store::ReportOfReuse(run_.results[node].value());
    if (is_resumed)
      report.messages.push_back(
          {MessageLevel::kInfo, "resumed with the rows that the last run read"});
    FinishOrCheck(node, std::move(report));
  }

  void RequireKeptTypes(size_t node, size_t output, protocol::NodeJob& job) {
    for (protocol::Task& task : job.tasks) {
      if (task.kind != protocol::Task::Kind::kTest && task.kind != protocol::Task::Kind::kMessage)
        task.kept_types = published_types_.Before(node, output++);
    }
  }

  void FinishFused(size_t node, const plan::Recipe& recipe, store::NodeReport report) {
    store::Result& result = run_.results[node].emplace(plan::FusedResultOf(recipe, nodes_[node]));
    result.findings = store::EncodeFindings({report.tests, report.messages});
    slots_[node].uncomputed = true;
    report.status = store::NodeStatus::kFused;
    Finish(node, std::move(report));
  }

  // Twice as many jobs as the worker runs, so that it never waits for the next.
  void Dispatch() {
    while (!queued_.empty() &&
           running_.size() < size_t{2} * services_.worker().settings().parallel_jobs) {
      const bool is_busy = !running_.empty() || !side_jobs_.IsIdle();
      if (IsOneRunningAlone() || (queued_.front().alone && is_busy)) return;
      const uint64_t id = services_.worker().Submit(queued_.front().NextJob());
      running_.emplace(id, std::move(queued_.front()));
      queued_.pop_front();
    }
  }

  void Receive(Attempt attempt, const protocol::Reply& reply) {
    const size_t node = attempt.node;
    const protocol::Failure* failure = FindFailure(reply);
    if (failure != nullptr && failure->out_of_memory && !attempt.alone)
      return RetryAlone(std::move(attempt));
    if (attempt.IsLoading()) {
      if (failure == nullptr) return ReceiveLoad(std::move(attempt), reply);
      return Complete(attempt, reply);
    }
    if (failure != nullptr && (slots_[node].fused || !attempt.inlined.empty()))
      return RetryUnfused(attempt);
    Complete(attempt, reply);
  }

  void ReceiveLoad(Attempt attempt, const protocol::Reply& reply) {
    const auto& loaded = std::get<protocol::Transferred>(reply.body);
    if (const auto failure = snapshots_.Check(attempt.loads[attempt.loaded.size()], loaded))
      return Complete(attempt, {.body = *failure});
    attempt.loaded.push_back(loaded);
    if (!attempt.IsLoading() && !attempt.period) snapshots_.Release(attempt.node);
    if (!attempt.IsLoading()) PassOnRemovals(attempt);
    if (!attempt.IsLoading() && !attempt.job) return Complete(attempt, reply);
    queued_.push_front(std::move(attempt));
  }

  // With the attempt's last reply.
  void Complete(Attempt& attempt, const protocol::Reply& reply) {
    const size_t node = attempt.node;
    store::NodeReport report = ReadReply(WorkOn(node), attempt, reply);
    if (attempt.period) {
      periods_.at(node).Take(attempt, reply, std::move(report));
      saver_.NotePart();
      return ready_.push_back(node);
    }
    if (attempt.is_last_of_periods) periods_.at(node).AddTo(report);
    if (!slots_[node].fused && !attempt.IsLoading()) MarkComputed(attempt.inlined);
    if (report.status == store::NodeStatus::kFailed) return Finish(node, std::move(report));
    if (const auto* computed = std::get_if<protocol::NodeResult>(&reply.body);
        computed != nullptr && !attempt.is_last_of_periods)
      OpenParts(WorkOn(node), attempt.recipe).Finish(computed->parts_in_use);
    if (slots_[node].fused) return FinishFused(node, attempt.recipe, std::move(report));

    store::Result result = plan::ResultOf(attempt.recipe);
    result.findings = LastingFindings(nodes_[node], report);
    if (!report.effort.IsEmpty())
      report.messages.push_back({MessageLevel::kInfo, "computed " + report.effort.Text()});
    result.outputs = RunnerOf(nodes_[node]).TakeOutputs(WorkOn(node), attempt, reply);
    if (nodes_[node].table) result.outputs.at(0) = ProposeTable(attempt, reply, report);
    run_.results[node] = std::move(result);
    saver_.NoteResult(node);
    if (attempt.staged_file) {
      const protocol::TaskResult& staged = std::get<protocol::NodeResult>(reply.body).tasks.back();
      published_types_.Note(node, nodes_[node].outputs().size(), staged.schema);
      run_.exports[node] = {std::move(*attempt.staged_file), staged.schema, staged.digest};
    }
    FinishOrCheck(node, std::move(report));
  }

  store::Output ProposeTable(const Attempt& attempt, const protocol::Reply& reply,
                             store::NodeReport& report) {
    const size_t node = attempt.node;
    RunTables::Next next = TakeTable(WorkOn(node), attempt, reply, report);
    if (attempt.is_last_of_periods)
      periods_.at(node).AddTo(next, std::get<protocol::NodeResult>(reply.body).parts_in_use);
    store::Output output = next.state.AsOutput(nodes_[node].outputs()[0]);
    services_.tables().Propose(node, std::move(next));
    return output;
  }

  void MarkComputed(const std::vector<size_t>& inlined) {
    for (const size_t node : inlined) {
      if (!slots_[node].fused) continue;
      store::NodeReport& report = run_.reports[node];
      const bool is_news = std::exchange(slots_[node].uncomputed, false) ||
                           report.status == store::NodeStatus::kCached;
      report.status = store::NodeStatus::kFused;
      if (is_news) progress_.NodeEnded(report);
      saver_.NoteResult(node);
    }
  }

  void RetryAlone(Attempt attempt) {
    if (const protocol::NodeJob* job = attempt.local_job()) {
      for (const protocol::Task& task : job->tasks) {
        if (!task.path.empty()) RemoveTree(task.path);
      }
    }
    OfferParts(WorkOn(attempt.node), attempt);  // With those that it had finished.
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
    for (const size_t node : flow_.order) {
      if (node < plan_.given.size() && plan_.given[node]) continue;
      const bool founded =
          slots_[node].state == State::kDone && !slots_[node].uncomputed &&
          std::ranges::all_of(nodes_[node].parents, [&](size_t p) { return Succeeded(p); });
      if (!founded && run_.reports[node].status != store::NodeStatus::kFailed) {
        run_.reports[node] = {.id = nodes_[node].id, .status = store::NodeStatus::kBlocked};
      }
      if (Succeeded(node)) continue;
      run_.results[node].reset();
      run_.exports[node].reset();
    }
  }

  RunServices& services_;
  NodePreparer& preparer_;
  const plan::RunPlan& plan_;
  Progress& progress_;
  Generation* generation_;
  const graph::Flow& flow_ = services_.flow();
  const std::vector<graph::Node>& nodes_ = preparer_.nodes();
  SideJobs& side_jobs_ = services_.side_jobs();
  ProjectEvidence evidence_{services_, preparer_};
  const plan::FreshnessWalk walk_{preparer_.checked(), evidence_, plan_};
  WorkSaver saver_{services_, preparer_};
  DatabaseSnapshots snapshots_{services_, plan_.included};
  LastPublishedTypes published_types_{services_};
  Execution run_;
  std::vector<Slot> slots_;
  std::deque<size_t> ready_;
  std::multimap<std::string, size_t> parked_;  // By the key of a side job.
  std::deque<size_t> held_exports_;
  size_t unfinished_guards_ = 0;
  RunGate gate_{preparer_, run_};
  std::vector<size_t> unannounced_;  // A guard may still hold them back.
  std::map<size_t, PeriodRun> periods_;
  std::deque<Attempt> queued_;
  std::map<uint64_t, Attempt> running_;
  size_t done_ = 0;
  size_t total_ = 0;
};

}  // namespace

Execution Execute(RunServices& services, NodePreparer& preparer, const plan::RunPlan& plan,
                  Progress& progress, Generation* generation) {
  return Scheduler(services, preparer, plan, progress, generation).Run();
}

}  // namespace weir::exec
