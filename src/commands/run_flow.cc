#include "commands/run_flow.h"

#include "base/text.h"
#include "commands/column_descriptions.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "commands/idle_run.h"
#include "commands/run_record.h"
#include "commands/table_copies.h"
#include "exec/deliver/delivery_sender.h"
#include "exec/deliver/failed_run_appends.h"
#include "exec/deliver/published_file.h"
#include "exec/deliver/published_views.h"
#include "exec/scheduler.h"
#include "exec/work_saver.h"
#include "plan/gate.h"
#include "protocol/schema.h"
#include "store/collect.h"
#include "store/last_reads.h"
#include "store/output_links.h"

namespace weir::commands {
namespace {

// For each published table.
std::vector<protocol::Comments> CommentsOf(FlowSession& session, const store::Results& results) {
  std::vector<graph::OutputRef> outputs;
  for (const graph::PublishedTable& table : session.flow.publication.value().tables)
    outputs.push_back(table.from);
  std::vector<protocol::Comments> all;
  for (const ColumnDescriptions& descriptions : DescribeColumns(session, outputs, &results)) {
    const graph::OutputRef& output = outputs[all.size()];
    protocol::Comments& comments = all.emplace_back();
    const std::string& description = session.flow.nodes[output.node].description;
    if (!description.empty()) comments.push_back({"", description});
    if (descriptions.empty()) continue;
    for (const Column& column :
         protocol::StoredColumns(results[output.node].value().outputs[output.output].schema)) {
      if (const ColumnDescription* found = FindDescription(descriptions, column.name))
        comments.push_back({column.name, found->text});
    }
  }
  return all;
}

void StagePublished(FlowSession& session, const exec::Execution& execution, bool is_forced,
                    const exec::DeliverySender& sender, store::Changes& changes,
                    exec::RunReport& report) {
  const graph::Flow& flow = session.flow;
  if (!plan::MayPublish(flow, [&](size_t node) { return execution.results[node].has_value(); })) {
    return report.problems.push_back(
        {.code = "held-back",
         .severity = Severity::kWarning,
         .message = flow.publication.value().path +
                    " was not published, since a node or check that it needs has not passed"});
  }
  if (!flow.publication.value().connection.empty())
    return changes.outgoing.push_back(sender.PrepareViews());
  try {
    if (exec::StagePublication(session.services, execution.results,
                               CommentsOf(session, execution.results), is_forced, changes))
      report.published = flow.publication.value().path;
  } catch (const Error& error) {
    report.Add(error);
  }
}

void GatherChanges(const FlowSession& session, const std::vector<size_t>& nodes,
                   exec::Execution& execution, const exec::DeliverySender& sender,
                   store::Changes& changes, exec::RunReport& report) {
  for (const size_t i : nodes) {
    report.nodes.push_back(std::move(execution.reports[i]));
    if (const std::optional<store::Result>& result = execution.results[i]) {
      const std::optional<store::Result>& last = session.services.last()[i];
      changes.nodes.push_back({session.flow.nodes[i].id, last ? &*last : nullptr, &*result,
                               exec::IsDatabaseRead(session.preparer.traits()[i])});
    }
    if (std::optional<exec::StagedExport>& staged = execution.exports[i];
        staged && !session.flow.nodes[i].IsEarlierSheet(i))
      changes.outgoing.push_back(sender.Prepare(i, std::move(*staged)));
  }
  if (session.checked.problems().HasErrors())
    return;  // A node that seems gone may only be unreadable.
  for (const auto& [id, result] : session.services.departed())
    changes.nodes.push_back({id, &result, nullptr});
}

// It only saves room, so the run does not fail for it.
void FreeRoom(store::Store& store, const store::Changes& changes, exec::RunReport& report) try {
  if (changes.tables != nullptr) store::FreeOldTableStates(store);
  if (store::MovesAnyPointer(changes) && store::FreeOldResults(store))
    exec::AskForSweep(store.project_folder());
} catch (const Error& error) {
  report.problems.push_back(
      {.code = "cannot-free",
       .severity = Severity::kWarning,
       .message = std::string("old results were not freed: ") + error.what()});
}

void RecordSending(store::Store& store, const store::RunRecord& run, exec::DeliverySender& sender,
                   const exec::RunReport& report) {
  Transaction transaction(store.database(), Transaction::Kind::kWrite);
  store::UpdateRun(store, run);
  sender.ForgetFinished(report);
  store.SaveRemembered();
  transaction.Commit();
  store::TidyOutbox(store);
}

// It found every result as the last run had left it, and so had nothing to do.
bool WasIdle(const exec::RunReport& report, const store::Changes& changes) {
  const auto is_reused = [](const store::NodeReport& it) {
    return it.status == store::NodeStatus::kCached;
  };
  return report.Succeeded() && report.finished.empty() && changes.outgoing.empty() &&
         !store::MovesAnyPointer(changes) && std::ranges::all_of(report.nodes, is_reused);
}

// Returns the nodes that had no table, and now have a copy.
std::vector<std::string> StartTablesFrom(FlowSession& session, const plan::RunPlan& plan,
                                         const std::string& environment) {
  store::AccumulatedTables& tables = session.services.tables().stored();
  TableOriginals originals(session, environment);
  std::vector<std::string> copied;
  for (size_t node = 0; node < plan.included.size(); ++node) {
    const std::string& id = session.flow.nodes[node].id;
    if (plan.included[node] && tables.Find(id) == nullptr && originals.CopyTo(node))
      copied.push_back(id);
  }
  tables.Save();
  session.services.ShowTables();
  return copied;
}

// Before a forced run, whose nodes may give other rows for no other reason.
void NoteValidTables(FlowSession& session, const plan::RunPlan& plan) {
  std::vector<bool> has_table(plan.included.size());
  for (size_t node = 0; node < has_table.size(); ++node)
    has_table[node] = plan.included[node] && session.flow.nodes[node].table;
  if (!Contains(has_table, true)) return;
  const std::vector<Freshness> known = Assess(session, has_table);
  for (size_t node = 0; node < has_table.size(); ++node) {
    if (has_table[node] && known[node].state == Freshness::State::kValid)
      session.services.tables().NoteValid(node);
  }
}

exec::RunReport RunWholeFlow(const RunOptions& options, const RunRecorder& recorder,
                             exec::Progress& progress) {
  FileObserver observer;
  FlowSession session({options.flow, store::Store::Access::kWrite, options.memory_limit,
                       options.on_wait, options.choices.despite_other_errors});
  const graph::Flow& flow = session.flow;
  exec::RunServices& services = session.services;
  RequireFlow(flow);
  const plan::RunPlan plan = plan::PlanRun(session.checked, options.choices);
  session.preparer.SendFilters(plan);
  std::vector<size_t> nodes = flow.order;
  std::erase_if(nodes, [&](size_t node) { return !plan.included[node]; });
  const bool is_whole = !session.checked.problems().HasErrors();
  const bool publishes =
      is_whole && plan::MayPublish(flow, [&](size_t node) { return plan.included[node]; });
  exec::RunReport report;
  if (is_whole) report.problems = session.checked.problems().Sorted();
  if (is_whole)
    std::ranges::move(services.tables().WarnOfOrphans(), std::back_inserter(report.problems));
  report.problems.insert(report.problems.end(), plan.warnings.begin(), plan.warnings.end());
  if (!options.choices.start_from.empty())
    report.copied = StartTablesFrom(session, plan, options.choices.start_from);
  if (plan.force) NoteValidTables(session, plan);
  services.tables().Follow(plan);
  exec::DeliverySender sender(services, session.preparer);
  sender.FinishEarlier(plan.force, report);
  if (publishes)
    flow.publication->connection.empty() ? exec::CheckPublishedFile(services)
                                         : exec::CheckPublishedViews(services);
  services.clusters().SweepIfAsked(services.last());
  if (!plan.resume && std::ranges::any_of(session.checked.traits(), exec::IsDatabaseRead))
    store::ForgetLastReads(services.store(), services.flow_id());

  exec::Execution execution = exec::Execute(services, session.preparer, plan, progress);
  report.interrupted = execution.interrupted;
  store::Changes changes{.parts = services.parts().TakeChanges(),
                         .tables = services.tables().Accept(execution.results)};
  GatherChanges(session, nodes, execution, sender, changes, report);
  if (publishes && !report.interrupted)
    StagePublished(session, execution, plan.force, sender, changes, report);
  const auto record = [&] { return recorder.Record(report, session, nodes); };
  changes.run = record();
  store::Commit(services.store(), changes);
  report.id = changes.run.id;
  if (session.flow.found) store::HideOutputsFromGit(session.flow.file.folder);
  FreeRoom(services.store(), changes, report);

  const auto is_file = [](const store::Outgoing& it) {
    return it.delivery.kind == store::Delivery::Kind::kFile;
  };
  if (!std::ranges::all_of(changes.outgoing, is_file) ||
      exec::HasAppends(session.preparer.nodes())) {
    sender.Send(changes, execution.results, report, progress);
    RecordSending(services.store(), record(), sender, report);
  }
  if (WasIdle(report, changes)) SaveIdleRun(options, services.store(), report, observer);
  report.milliseconds = recorder.Milliseconds();
  return report;
}

}  // namespace

exec::RunReport RunFlow(const RunOptions& options, exec::Progress& progress) {
  if (const std::string flaw = graph::CheckMemoryLimit(options.memory_limit);
      !options.memory_limit.empty() && !flaw.empty()) {
    throw Error::Refused(flaw);
  }
  const RunRecorder recorder;
  if (std::optional<exec::RunReport> report = RepeatIdleRun(options, recorder))
    return std::move(*report);
  return RunWholeFlow(options, recorder, progress);
}

}  // namespace weir::commands
