#include "commands/refresh.h"

#include <fmt/core.h>

#include <numeric>
#include "base/text.h"
#include "commands/flow_session.h"
#include "commands/run_record.h"
#include "exec/deliver/delivery_sender.h"
#include "exec/deliver/extract_file_swap.h"
#include "exec/deliver/published_file.h"
#include "exec/scheduler.h"

namespace weir::commands {
namespace {

SessionOptions ForExtract(graph::FlowOptions options, store::Store::Access access,
                          const store::Store::WaitNotice& on_wait = {}) {
  const std::optional<FileStatus> status = StatFile(options.path);
  if (status && status->is_folder)
    options.path = NormalPath(JoinPath(options.path, graph::kDefaultExtract));
  if (!StatFile(options.path))
    throw Error::Refused(fmt::format("there is no extract '{}'", options.path));
  if (ExtensionOf(options.path) != "toml") {
    throw Error::Refused(fmt::format("'{}' is not an extract, which ends in .toml", options.path),
                         "run a flow with 'weir run'");
  }
  return {.flow = std::move(options), .access = access, .on_wait = on_wait};
}

bool IsTable(const graph::Node& node) {
  return std::holds_alternative<graph::ExtractTableNode>(node.kind);
}

std::optional<size_t> FindTable(const graph::Flow& flow, const std::string& name) {
  const auto node = std::ranges::find_if(
      flow.nodes, [&](const graph::Node& n) { return IsTable(n) && SameWord(n.id, name); });
  if (node == flow.nodes.end()) return std::nullopt;
  return node - flow.nodes.begin();
}

void RefuseToDropKeptRows(const graph::Flow& flow, const exec::Generation& generation,
                          exec::RunReport& report) {
  for (const protocol::LoadedTable& before : generation.before.tables) {
    if (!before.keeps_deleted || FindTable(flow, before.name)) continue;
    report.problems.push_back(
        Diagnose("schema-drift", flow.publication.value().location,
                 fmt::format("the extract no longer has the table '{}', which keeps purged rows",
                             before.name),
                 "put the table back under that name, or give up its rows with --accept-drift"));
  }
}

std::vector<exec::Drift> DriftOf(const graph::Flow& flow, const exec::Generation& generation) {
  std::vector<exec::Drift> all;
  for (const protocol::LoadedTable& before : generation.before.tables) {
    const std::optional<size_t> node = FindTable(flow, before.name);
    if (node && !generation.tables.contains(*node)) continue;
    const protocol::LoadedTable now = node ? generation.tables.at(*node) : protocol::LoadedTable();
    for (exec::Drift& drift : exec::FindDrift(before, now.columns)) all.push_back(std::move(drift));
  }
  return all;
}

void SealAndStage(FlowSession& session, const exec::Generation& generation, bool has_earlier_bytes,
                  exec::ExtractFileSwap& swap, store::Changes& changes) {
  protocol::SealJob job{swap.next_path(),
                        {.environment = session.flow.environment,
                         .generation = swap.NextNumber(),
                         .parent = generation.before.generation,
                         .flow = exec::PublisherName(session.flow)}};
  for (const auto& [node, table] : generation.tables) job.manifest.tables.push_back(table);
  exec::CallToPublish(session.services, job);
  if (has_earlier_bytes) exec::WriteAnew(session.services, job);
  swap.Deliver(changes, true);
}

std::vector<std::string> TablesInFull(const graph::Flow& flow, const RefreshOptions& options) {
  std::vector<std::string> tables;
  for (const graph::Node& node : flow.nodes) {
    if (IsTable(node)) tables.push_back(node.id);
  }
  for (const std::string& name : options.full_tables) {
    if (!Contains(tables, name))
      throw Error::Refused(fmt::format("the extract has no table '{}'", name),
                           Suggest(name, tables));
  }
  return options.full ? tables : options.full_tables;
}

// Only [output] has to be right: going back must not need a source's secret.
void RequireOutputTable(const FlowSession& session) {
  if (!session.flow.publication) session.checked.RequireValid();
}

Generations Listed(FlowSession& session) {
  Generations generations{session.flow.publication.value().path};
  const std::string path = exec::PublishedPath(session.flow);
  if (StatFile(path)) generations.published = exec::ReadOwnManifest(session.services, path);
  const store::KeptGenerations kept(session.services.store(), generations.path);
  for (const int64_t generation : kept.List()) {
    generations.kept.push_back(exec::ReadOwnManifest(session.services, kept.PathOf(generation)));
  }
  return generations;
}

int64_t ChooseGeneration(const exec::ExtractFileSwap& swap, std::optional<int64_t> to) {
  const std::vector<int64_t> kept = swap.kept().List();
  const std::optional<protocol::Manifest>& published = swap.before();
  if (published && to == published->generation) {
    throw Error::Refused(fmt::format("generation {} is the published one", published->generation));
  }
  if (kept.empty()) throw Error::Refused("no earlier generation is kept");
  const int64_t chosen = to.value_or(published ? published->parent : kept[0]);
  if (Contains(kept, chosen)) return chosen;
  throw Error::Refused(to ? fmt::format("generation {} is not kept", chosen)
                          : "no generation before the published one is kept",
                       "'weir rollback --list' shows those that are");
}

}  // namespace

exec::RunReport Refresh(const RefreshOptions& options, exec::Progress& progress) {
  const RunRecorder recorder;
  FlowSession session(ForExtract(options.flow, store::Store::Access::kWrite, options.on_wait));
  session.checked.RequireValid();
  const graph::Flow& flow = session.flow;
  const std::vector<std::string> full = TablesInFull(flow, options);
  exec::RunReport report{.problems = session.checked.problems().Sorted()};
  exec::DeliverySender(session.services, session.preparer).FinishEarlier(false, report);
  exec::ExtractFileSwap swap(session.services);
  exec::Generation generation = swap.Next(full, options.accept_drift);
  const bool has_earlier_bytes =
      exec::CarryOverTables(session.checked, session.services, generation);

  const plan::RunPlan plan = plan::PlanRun(session.checked, {.force = true});
  const exec::Execution execution =
      exec::Execute(session.services, session.preparer, plan, progress, &generation);
  report.interrupted = execution.interrupted;
  report.nodes = execution.reports;
  report.drift = DriftOf(flow, generation);
  if (flow.extract.value().fail_on_drift && !options.accept_drift &&
      !report.drift.value().empty()) {
    report.problems.push_back(
        Diagnose("schema-drift", flow.publication.value().location,
                 "the columns differ from the published ones, and on_drift is fail",
                 "if that is intended, refresh once with --accept-drift"));
  }
  if (!options.accept_drift) RefuseToDropKeptRows(flow, generation, report);
  store::Changes changes;
  try {
    if (report.Succeeded()) SealAndStage(session, generation, has_earlier_bytes, swap, changes);
  } catch (const Error& error) {
    report.Add(error);
  }
  if (report.Succeeded()) report.published = flow.publication.value().path;

  std::vector<size_t> nodes(flow.nodes.size());
  std::iota(nodes.begin(), nodes.end(), 0);
  changes.run = recorder.Record(report, session, nodes);
  store::Commit(session.services.store(), changes);
  report.id = changes.run.id;
  if (report.Succeeded()) swap.Prune();
  report.milliseconds = recorder.Milliseconds();
  return report;
}

Generations ListGenerations(const graph::FlowOptions& options) {
  FlowSession session(ForExtract(options, store::Store::Access::kRead));
  RequireOutputTable(session);
  return Listed(session);
}

Generations RollBack(const graph::FlowOptions& options, std::optional<int64_t> to,
                     const store::Store::WaitNotice& on_wait) {
  const RunRecorder recorder;
  SessionOptions opening = ForExtract(options, store::Store::Access::kWrite, on_wait);
  opening.despite_errors = true;
  FlowSession session(opening);
  RequireOutputTable(session);
  // Whoever goes back does not want what a killed refresh was about to publish.
  session.services.store().EndSnapshot();
  for (const store::Delivery& file :
       store::ListDeliveries(session.services.store(), session.services.flow_id()))
    store::AbandonFile(session.services.store(), file);
  exec::ExtractFileSwap swap(session.services);
  const int64_t generation = ChooseGeneration(swap, to);
  const std::string kept = swap.kept().PathOf(generation);
  Generations now{session.flow.publication.value().path,
                  exec::ReadOwnManifest(session.services, kept)};
  CopyFile(kept, swap.next_path());

  store::Changes changes{.run = recorder.Record({}, session.services.flow_id())};
  changes.run.summary = fmt::format("rolled back to generation {}", generation);
  swap.Deliver(changes, false);
  store::Commit(session.services.store(), changes);
  RemoveTree(kept);
  return now;
}

}  // namespace weir::commands
