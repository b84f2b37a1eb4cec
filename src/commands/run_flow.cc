#include "commands/run_flow.h"

#include "commands/flow_session.h"
#include "commands/run_record.h"
#include "exec/deliver/delivery_sender.h"
#include "exec/deliver/export_retries.h"
#include "exec/deliver/published_file.h"
#include "exec/deliver/published_views.h"
#include "exec/scheduler.h"
#include "plan/gate.h"
#include "store/collect.h"

namespace weir {
namespace {

void StagePublished(FlowSession& session, const Execution& execution, const DeliverySender& sender,
                    Changes& changes, RunReport& report) {
  const Flow& flow = session.flow;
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
    if (StagePublication(session.services, session.preparer, execution.results, changes))
      report.published = flow.publication.value().path;
  } catch (const Error& error) {
    report.Add(error);
  }
}

void GatherChanges(const FlowSession& session, const std::vector<size_t>& nodes,
                   Execution& execution, const DeliverySender& sender, Changes& changes,
                   RunReport& report) {
  for (const size_t i : nodes) {
    report.nodes.push_back(std::move(execution.reports[i]));
    if (const std::optional<Result>& result = execution.results[i]) {
      const std::optional<Result>& last = session.services.last()[i];
      changes.nodes.push_back({session.flow.nodes[i].id, last ? &*last : nullptr, &*result});
    }
    if (std::optional<StagedExport>& staged = execution.exports[i])
      changes.outgoing.push_back(sender.Prepare(i, std::move(*staged)));
  }
  if (session.checked.problems().HasErrors())
    return;  // A node that seems gone may only be unreadable.
  for (const auto& [id, result] : session.services.departed())
    changes.nodes.push_back({id, &result, nullptr});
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

RunReport RunFlow(const RunOptions& options, Progress& progress) {
  if (const std::string flaw = CheckMemoryLimit(options.memory_limit);
      !options.memory_limit.empty() && !flaw.empty()) {
    throw Error::Refused(flaw);
  }
  const RunRecorder recorder;
  FlowSession session({options.flow, Store::Access::kWrite, options.memory_limit, options.on_wait,
                       options.choices.despite_other_errors});
  const Flow& flow = session.flow;
  RunServices& services = session.services;
  RequireFlow(flow);
  const RunPlan plan = PlanRun(session.checked, options.choices);
  std::vector<size_t> nodes = flow.order;
  std::erase_if(nodes, [&](size_t node) { return !plan.included[node]; });
  const bool is_whole = !session.checked.problems().HasErrors();
  const bool publishes =
      is_whole && MayPublish(flow, [&](size_t node) { return plan.included[node]; });
  RunReport report;
  if (is_whole) report.problems = session.checked.problems().Sorted();
  DeliverySender sender(services, session.preparer);
  sender.FinishEarlier(plan.force, report);
  if (publishes)
    flow.publication->connection.empty() ? CheckPublishedFile(services)
                                         : CheckPublishedViews(services);
  services.clusters().SweepIfAsked(services.last());

  Execution execution = Execute(services, session.preparer, plan, progress);
  report.interrupted = execution.interrupted;
  Changes changes;
  GatherChanges(session, nodes, execution, sender, changes, report);
  if (publishes && !report.interrupted) StagePublished(session, execution, sender, changes, report);
  const auto record = [&] {
    return recorder.Record(report, services.flow_id(), session.preparer, nodes);
  };
  changes.run = record();
  Commit(services.store(), changes);
  report.id = changes.run.id;
  if (MovesAnyPointer(changes)) FreeRoom(services.store(), report);

  const auto is_file = [](const Outgoing& it) { return it.delivery.kind == Delivery::Kind::kFile; };
  if (!std::ranges::all_of(changes.outgoing, is_file) || HasAppends(session.preparer.nodes())) {
    sender.Send(changes, execution.results, report, progress);
    RecordSending(services.store(), record(), sender, report);
  }
  report.milliseconds = recorder.Milliseconds();
  return report;
}

}  // namespace weir
