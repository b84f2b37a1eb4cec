#include "commands/run_flow.h"

#include <algorithm>
#include <utility>

#include "base/clock.h"
#include "commands/inspect.h"
#include "commands/run_sources.h"
#include "exec/cluster_nodes.h"
#include "exec/deliver/delivery_sender.h"
#include "exec/deliver/export_retries.h"
#include "exec/deliver/published_file.h"
#include "plan/fusion.h"
#include "plan/gate.h"
#include "plan/selection.h"
#include "store/collect.h"

namespace weir {
namespace {

void Publish(OpenFlow& open, const Execution& execution, const DeliverySender& sender,
             Changes& changes, RunReport& report) {
  const Flow& flow = open.flow();
  if (!MayPublish(flow, [&](size_t node) { return execution.results[node].has_value(); })) {
    return report.problems.push_back(
        {.code = "held-back",
         .severity = Severity::kWarning,
         .message = flow.publication.value().path +
                    " was not published, since a node or check that it needs has not passed"});
  }
  if (!flow.publication.value().connection.empty())
    return changes.outgoing.push_back(sender.PrepareViews());
  try {
    if (StagePublication(open, execution.results, changes))
      report.published = flow.publication.value().path;
  } catch (const Error& error) {
    report.Add(error);
  }
}

void GatherChanges(const OpenFlow& open, const Plan& plan, Execution& execution,
                   const DeliverySender& sender, Changes& changes, RunReport& report) {
  for (const size_t i : open.flow().order) {
    if (!plan.included[i]) continue;
    report.nodes.push_back(std::move(execution.reports[i]));
    if (const std::optional<Result>& result = execution.results[i]) {
      const std::optional<Result>& last = open.last()[i];
      changes.nodes.push_back({open.flow().nodes[i].id, last ? &*last : nullptr, &*result});
    }
    if (std::optional<StagedExport>& staged = execution.exports[i])
      changes.outgoing.push_back(sender.Prepare(i, std::move(*staged)));
  }
  if (open.problems().HasErrors()) return;  // A node that seems gone may only be unreadable.
  for (const auto& [id, result] : open.departed()) changes.nodes.push_back({id, &result, nullptr});
}

RunRecord RecordWithNodes(const OpenFlow& open, const Plan& plan, const RunReport& report,
                          int64_t started, int64_t milliseconds) {
  RunRecord record = RecordOf(report, open.flow_id(), started, milliseconds);
  record.id = report.id;
  auto outcome = report.nodes.begin();
  for (const size_t i : open.flow().order) {
    if (!plan.included[i]) continue;
    if (outcome->status != NodeStatus::kCached)
      record.nodes.push_back(RecordOf(*outcome, open.flow().nodes[i]));
    ++outcome;
  }
  NoteSources(open.flow(), record);
  return record;
}

// It only saves room, so the run does not fail for it.
void FreeRoom(Store& store, RunReport& report) try {
  if (FreeOldResults(store)) AskForSweep(store.project_folder());
} catch (const Error& error) {
  report.problems.push_back(
      {.code = "cannot-free",
       .severity = Severity::kWarning,
       .message = std::string("old results were not freed: ") + error.what()});
}

void RecordSending(Store& store, const RunRecord& run, DeliverySender& sender,
                   const RunReport& report) {
  Transaction transaction(store.database(), Transaction::Kind::kWrite);
  UpdateRun(store, run);
  sender.ForgetFinished(report);
  store.SaveRemembered();
  transaction.Commit();
  TidyOutbox(store);
}

}  // namespace

Plan PlanRun(const OpenFlow& open, const RunOptions& options) {
  const Flow& flow = open.flow();
  RequireFlow(flow);
  options.despite_other_errors ? open.RequireUsable({}) : open.RequireValid();
  Selection selection = Select(flow, options.select);
  selection.included = WithGuards(flow, std::move(selection.included),
                                  [&](size_t node) { return open.faults().IsUsable(node); });
  open.RequireUsable(selection.included);
  const bool keeps_all =
      options.keep.value_or(flow.keep) == Keep::kAll || open.problems().HasErrors();
  return {selection.included,
          keeps_all ? std::vector<std::string_view>(flow.nodes.size(), "every output is kept")
                    : ChooseStored(flow, open.traits(), selection.named),
          options.force};
}

RunReport RunFlow(const RunOptions& options, Progress& progress) {
  if (const std::string flaw = CheckMemoryLimit(options.memory_limit);
      !options.memory_limit.empty() && !flaw.empty()) {
    throw Error::Refused(flaw);
  }
  const Stopwatch stopwatch;
  const int64_t started = UnixMilliseconds();
  OpenFlow open({options.flow, Store::Access::kWrite, options.memory_limit, options.on_wait,
                 options.despite_other_errors});
  const Plan plan = PlanRun(open, options);
  const Flow& flow = open.flow();
  const bool is_whole = !open.problems().HasErrors();
  const bool publishes =
      is_whole && MayPublish(flow, [&](size_t node) { return plan.included[node]; });
  RunReport report;
  if (is_whole) report.problems = open.problems().Sorted();
  DeliverySender sender(open);
  sender.FinishEarlier(options.force, report);
  if (publishes)
    flow.publication->connection.empty() ? CheckPublishedFile(open) : CheckPublishedViews(open);
  open.clusters().SweepIfAsked(open.last());

  Execution execution = Execute(open, plan, progress);
  report.interrupted = execution.interrupted;
  Changes changes;
  GatherChanges(open, plan, execution, sender, changes, report);
  if (publishes && !report.interrupted) Publish(open, execution, sender, changes, report);
  changes.run = RecordWithNodes(open, plan, report, started, stopwatch.Milliseconds());
  Commit(open.store(), changes);
  report.id = changes.run.id;
  if (MovesAnyPointer(changes)) FreeRoom(open.store(), report);
  const auto is_file = [](const Outgoing& it) { return it.delivery.kind == Delivery::Kind::kFile; };
  if (!std::ranges::all_of(changes.outgoing, is_file) || HasAppends(flow)) {
    sender.Send(changes, execution.results, report, progress);
    RecordSending(open.store(),
                  RecordWithNodes(open, plan, report, started, stopwatch.Milliseconds()), sender,
                  report);
  }
  report.milliseconds = stopwatch.Milliseconds();
  return report;
}

}  // namespace weir
