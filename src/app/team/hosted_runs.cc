#include "app/team/hosted_runs.h"

#include <fmt/core.h>

#include "app/editor/served_project.h"
#include "app/refresh.h"
#include "app/team/contract_checks.h"
#include "app/team/hosted_flows.h"
#include "app/team/writes.h"
#include "base/text.h"

namespace weir {
namespace {

void ThrowUnlessSucceeded(const RunReport& report) {
  if (report.interrupted) throw Error::Interrupted();
  if (report.Succeeded()) return;
  for (const NodeReport& node : report.nodes) {
    if (!node.errors.empty())
      throw Error::Failed(node.id + ": " + Told(Error(Error::Kind::kFailed, node.errors)));
  }
  const Error::Kind kind = report.nodes.empty() ? Error::Kind::kRefused : Error::Kind::kFailed;
  for (const Diagnostic& problem : report.problems) {
    if (problem.severity == Severity::kError) throw Error(kind, {problem});
  }
  throw Error::Failed(report.Summary());
}

std::string LogOf(const RunReport& report) {
  std::string log;
  const auto add = [&](const std::string& line) { log += line + "\n"; };
  for (const Diagnostic& problem : report.problems)
    add(Told(Error(Error::Kind::kFailed, {problem})));
  for (const NodeReport& node : report.nodes) {
    const int64_t rows = node.outputs.empty() ? -1 : node.outputs[0].rows.value_or(-1);
    add(fmt::format("{}: {}{}{}", node.id, NameOf(node.status),
                    rows >= 0 ? ", " + Counted(static_cast<uint64_t>(rows), "row") : "",
                    node.milliseconds > 0 ? fmt::format(", {} ms", node.milliseconds) : ""));
    for (const TestReport& test : node.tests) {
      if (test.failing_rows.value_or(0) == 0) continue;
      add(fmt::format("  {}: the test {} has {}", NameOf(test.severity), test.name,
                      Counted(test.failing_rows.value_or(0), "failing row")));
    }
    for (const Message& message : node.messages) {
      if (message.level != "figure") add("  " + message.level + ": " + message.text);
    }
    for (const Diagnostic& error : node.errors)
      add("  error: " + Told(Error(Error::Kind::kFailed, {error})));
  }
  return log;
}

// One that the runner may not write is left behind, and does not fail the flow for them.
void WriteOutputs(const Caller& caller, ActiveRun& run) {
  std::vector<std::pair<Item, bool>> targets;
  {
    const Desk desk(caller);
    for (const Item& user : UsersOf(desk.records(), run.item)) {
      const std::optional<DatasourceRecord> record = FindDatasource(desk.records(), user.id);
      if (record && record->origin.scope == run.environment)
        targets.emplace_back(user, desk.access().In(user.folder).level >= Level::kRun);
    }
  }
  size_t failed = 0;
  bool is_breach = false;
  for (const std::pair<Item, bool>& target : targets) {
    ActiveRun write = NewRun(caller, {.item = target.first.id, .cause = "flow", .parent = run.id});
    Conclude(caller.team, write, [&] {
      if (!target.second) throw Error::Refused(run.user + " ran its origin, but lacks Run on it");
      try {
        PerformWrite(caller, write);
      } catch (const Error& error) {
        is_breach |= error.Is(kBreach);
        throw;
      }
    });
    std::ranges::move(write.trace.outputs, std::back_inserter(run.trace.outputs));
    if (!target.second) run.notes.emplace_back("A datasource that comes from it was not written.");
    failed += target.second && write.status != "ok" ? 1 : 0;
  }
  WaitToRead(-1, {});
  if (failed > 0) {
    throw Error(Error::Kind::kFailed,
                {Diagnose(is_breach ? kBreach : "failed", {},
                          fmt::format("it ran, but {} of it could not be written",
                                      Counted(failed, "datasource")),
                          "each one's page says why")});
  }
}

RunReport Compute(const HostedFlow& flow, const RunRequest& request, Progress& progress,
                  const Store::WaitNotice& on_wait) {
  if (flow.item.kind == "extract") {
    return Refresh({flow.options, request.force, request.full_tables,
                    request.force || request.accept_drift, on_wait},
                   progress);
  }
  RunOptions options = EditorRun(flow.options, request);
  options.on_wait = on_wait;
  return RunFlow(options, progress);
}

RunReport TryOnce(const Caller& caller, const RunRequest& request, ActiveRun& run,
                  Progress& progress, const Store::WaitNotice& on_wait) {
  RunReport report;
  try {
    on_wait("its turn");
    InTurn(caller.team.runs, caller, [&] {
      const HostedFlow flow = OpenHostedFlow(caller, run.item, Level::kRun, run.environment);
      const Desk desk(caller);
      Begin(desk, flow.item, run);
      if (caller.team.settings.HasOpenLineage())
        run.trace = ReachOf(caller, run.item, run.environment).trace;
      desk.Audit(flow.item.kind + ".run", &flow.item,
                 {{"environment", run.environment}, {"node", request.node}});
      report = Compute(flow, request, progress, on_wait);
      run.notes = {report.Summary()};
      run.log.text += LogOf(report);
      if (std::exchange(report.interrupted, false)) throw Error::Interrupted();
    });
    if (report.Succeeded() && request.node.empty()) WriteOutputs(caller, run);
  } catch (const Error& error) {
    report.Add(error);
  }
  return report;
}

}  // namespace

void StartHostedRun(const Caller& caller, const std::string& id, const std::string& environment,
                    const RunRequest& request) {
  const HostedFlow flow = OpenHostedFlow(caller, id, Level::kRun, environment);
  if (flow.item.kind == "flow") EditorRun(flow.options, request);
  const WorkspaceRun wanted{
      .item = id, .environment = flow.options.environment, .node = request.node};
  caller.team.WorktreeOf(id).run.Start(
      wanted.environment, [=](Progress& progress, const Store::WaitNotice& on_wait) {
        ActiveRun run = NewRun(caller, wanted);
        const Stoppers::Watch watch(caller.team.stoppers, run.id);
        RunReport report;
        Conclude(caller.team, run, [&] {
          report = TryOnce(caller, request, run, progress, on_wait);
          ThrowUnlessSucceeded(report);
        });
        return report;
      });
}

void PerformHostedRun(const Caller& caller, ActiveRun& run) {
  ThrowUnlessSucceeded(caller.team.WorktreeOf(run.item).run.Perform(
      run.environment, [&](Progress& progress, const Store::WaitNotice& on_wait) {
        return TryOnce(caller, {}, run, progress, on_wait);
      }));
}

}  // namespace weir
