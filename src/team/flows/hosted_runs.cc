#include "team/flows/hosted_runs.h"

#include <fmt/core.h>

#include "base/cancellation.h"
#include "base/text.h"
#include "commands/refresh.h"
#include "editor/served_project.h"
#include "store/history.h"
#include "team/datasources/datasource_records.h"
#include "team/datasources/writes_after_flow_run.h"
#include "team/error_text.h"
#include "team/flows/flow_reads_and_writes.h"
#include "team/flows/hosted_flows.h"
#include "team/runs/queue_slot.h"

namespace weir::team {
namespace {

void ThrowUnlessSucceeded(const exec::RunReport& report) {
  if (report.interrupted) throw Error::Interrupted();
  if (report.Succeeded()) return;
  for (const store::NodeReport& node : report.nodes) {
    if (!node.errors.empty())
      throw Error::Failed(node.id + ": " +
                          ErrorInOneLine(Error(Error::Kind::kFailed, node.errors)));
  }
  const Error::Kind kind = report.nodes.empty() ? Error::Kind::kRefused : Error::Kind::kFailed;
  for (const Diagnostic& problem : report.problems) {
    if (problem.severity == Severity::kError) throw Error(kind, {problem});
  }
  throw Error::Failed(report.Summary());
}

std::string LogOf(const exec::RunReport& report) {
  std::string log;
  const auto add = [&](const std::string& line) { log += line + "\n"; };
  for (const Diagnostic& problem : report.problems)
    add(ErrorInOneLine(Error(Error::Kind::kFailed, {problem})));
  for (const store::NodeReport& node : report.nodes) {
    const int64_t rows = node.outputs.empty() ? -1 : node.outputs[0].rows.value_or(-1);
    add(fmt::format("{}: {}{}{}", node.id, store::NameOf(node.status),
                    rows >= 0 ? ", " + Counted(static_cast<uint64_t>(rows), "row") : "",
                    node.milliseconds > 0 ? fmt::format(", {} ms", node.milliseconds) : ""));
    for (const store::TestReport& test : node.tests) {
      if (test.failing_rows.value_or(0) == 0) continue;
      add(fmt::format("  {}: the test {} has {}", weir::NameOf(test.severity), test.name,
                      Counted(test.failing_rows.value_or(0), "failing row")));
    }
    for (const Message& message : node.messages) {
      if (message.level != MessageLevel::kFigure)
        add("  " + weir::NameOf(message.level) + ": " + message.text);
    }
    for (const Diagnostic& error : node.errors)
      add("  error: " + ErrorInOneLine(Error(Error::Kind::kFailed, {error})));
  }
  return log;
}

// A run that may give up rows of an accumulated table needs Edit.
HostedFlow OpenToRun(const Caller& caller, const std::string& id, const std::string& environment,
                     const editor::RunRequest& request) {
  HostedFlow flow = OpenHostedFlow(caller, id, Level::kRun, environment);
  const bool is_flow = flow.item.kind == ItemKind::kFlow;
  if (request.rebuild || (is_flow && request.accept_drift))
    AuthorizedSession(caller).Require(flow.item, Level::kEdit);
  if (!is_flow && (request.rebuild || !request.backfill.empty()))
    throw Error::Refused("only the nodes of a flow can be rebuilt or backfilled");
  return flow;
}

void AuditRun(const AuthorizedSession& session, const Item& flow, const std::string& environment,
              const editor::RunRequest& request) {
  Details details = {{"environment", environment}, {"node", request.node}};
  if (request.rebuild) session.AuditAction(flow, "table_rebuild", details);
  if (request.accept_drift) details["accept_drift"] = "true";
  if (!request.backfill.empty()) details["backfill"] = request.backfill;
  session.AuditAction(flow, "run", details);
}

// Who waits for a run decides what it stores.
struct HostedRequest : editor::RunRequest {
  bool is_watched = false;    // In the editor, where any output may be looked at next.
  std::string written_later;  // A datasource that its own refresh is about to write.
};

exec::RunReport Compute(const HostedFlow& flow, const HostedRequest& request,
                        exec::Progress& progress, const store::Store::WaitNotice& on_wait) {
  if (flow.item.kind == ItemKind::kExtract) {
    return commands::Refresh({flow.options, request.force, request.full_tables,
                              request.force || request.accept_drift, on_wait},
                             progress);
  }
  commands::RunOptions options = editor::EditorRun(flow.options, request);
  if (!request.is_watched) options.choices.keep.reset();
  options.on_wait = on_wait;
  return commands::RunFlow(options, progress);
}

// The flow's own history has recorded a success by then.
void WriteOutputsOrFail(const Caller& caller, const HostedRequest& request, int64_t id,
                        ActiveRun& run) {
  try {
    WriteOutputDatasources(caller, run, request.written_later);
  } catch (const Error& error) {
    if (error.kind() == Error::Kind::kInterrupted) throw;
    store::Store store(caller.team.data_folder.FlowFolder(run.item), store::Store::Access::kRead);
    store.EndSnapshot();
    store::MarkRunFailed(store, id, error.what(), Join(run.sources, " "));
    throw;
  }
}

exec::RunReport TryOnce(const Caller& caller, const HostedRequest& request, ActiveRun& run,
                        exec::Progress& progress, const store::Store::WaitNotice& on_wait) {
  exec::RunReport report;
  try {
    on_wait("its turn");
    WithQueueSlot(caller.team.runs, caller, [&] {
      const HostedFlow flow = OpenToRun(caller, run.item, run.environment, request);
      const std::shared_ptr<void> at_end(nullptr, [&](void*) {
        run.sources.insert(run.sources.end(), flow.sources->begin(), flow.sources->end());
      });
      const AuthorizedSession session(caller);
      BeginRun(session, flow.item, run);
      if (caller.team.settings.HasOpenLineage())
        run.trace = ReachOf(caller, run.item, run.environment).trace;
      AuditRun(session, flow.item, run.environment, request);
      report = Compute(flow, request, progress, on_wait);
      run.notes = {report.Summary()};
      run.log.text += LogOf(report);
      if (std::exchange(report.interrupted, false)) throw Error::Interrupted();
    });
    if (report.Succeeded() && request.node.empty())
      WriteOutputsOrFail(caller, request, report.id, run);
  } catch (const Error& error) {
    report.Add(error);
  }
  report.sources = run.sources;
  return report;
}

void PerformRequest(const Caller& caller, const HostedRequest& request, ActiveRun& run) {
  ThrowUnlessSucceeded(caller.team.WorktreeOf(run.item).run.Perform(
      run.environment, [&](exec::Progress& progress, const store::Store::WaitNotice& on_wait) {
        return TryOnce(caller, request, run, progress, on_wait);
      }));
}

bool IsFirstWrite(SqliteDatabase& records, const ActiveRun& refresh) {
  bool is_first = true;
  ListRuns(records, {.item = refresh.item},
           [&](const ItemRun& other) { return is_first = other.id == refresh.id; });
  return is_first;
}

}  // namespace

void StartHostedRun(const Caller& caller, const std::string& id, const std::string& environment,
                    const editor::RunRequest& request) {
  const HostedFlow flow = OpenToRun(caller, id, environment, request);
  if (flow.item.kind == ItemKind::kFlow) editor::EditorRun(flow.options, request);
  const ItemRun wanted{.item = id, .environment = flow.options.environment, .node = request.node};
  caller.team.WorktreeOf(id).run.Start(
      wanted.environment, [=](exec::Progress& progress, const store::Store::WaitNotice& on_wait) {
        ActiveRun run = NewRun(caller, wanted);
        const StoppableWork::Entry stoppable(caller.team.stoppable_work, run.id);
        exec::RunReport report;
        RecordOutcomeOf(caller.team, run, [&] {
          report = TryOnce(caller, {request, true}, run, progress, on_wait);
          ThrowUnlessSucceeded(report);
        });
        return report;
      });
}

void PerformHostedRun(const Caller& caller, ActiveRun& run) {
  PerformRequest(caller, {}, run);
}

void RunOriginOf(const Caller& caller, ActiveRun& refresh) {
  const std::shared_ptr<SqliteDatabase> records = caller.team.data_folder.Connect();
  const Origin origin = FindDatasource(*records, refresh.item).value().origin;
  if (!origin.IsFlowOrExtract()) return;
  const bool is_flow = origin.kind == Origin::Kind::kFlow;
  if (IsFirstWrite(*records, refresh) &&
      !(is_flow && IsFusedOutput(OpenHostedFlow(caller, origin.item, Level::kRun, origin.scope),
                                 origin.subject)))
    return;
  HostedRequest request{.written_later = refresh.item};
  if (is_flow) request.node = origin.subject.substr(0, origin.subject.find('.'));
  ActiveRun run = NewRun(caller, {.item = origin.item,
                                  .cause = ItemRun::Cause::kDatasource,
                                  .parent = refresh.id,
                                  .environment = origin.scope,
                                  .node = request.node});
  RecordOutcomeOf(caller.team, run, [&] {
    const StoppableWork::Entry alone(caller.team.stoppable_work, run.id);
    PerformRequest(caller, request, run);
  });
  ThrowIfCancelled();
  if (run.status == ItemRun::Status::kOk) return;
  refresh.sources.insert(refresh.sources.end(), run.sources.begin(), run.sources.end());
  throw Error::Failed(fmt::format("its {} has not passed, so it keeps its old rows: {}",
                                  NameOf(origin.kind), run.error));
}

}  // namespace weir::team
