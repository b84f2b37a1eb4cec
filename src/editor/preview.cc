#include "editor/preview.h"

#include <fmt/core.h>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/text.h"
#include "commands/code_help.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "commands/last_results.h"
#include "exec/attempt.h"
#include "exec/kinds/cluster_node.h"
#include "load/load_flow.h"

namespace weir::editor {
namespace {

constexpr uint64_t kShownRows = 1000;

// The results that the node would read. Notes those that are missing or stale.
store::Results FindInputs(commands::LastResults& last, size_t index, Preview& preview) {
  commands::FlowSession& session = last.session();
  const graph::Flow& flow = session.flow;
  const graph::Node& node = flow.nodes[index];
  const std::vector<commands::Freshness> known =
      commands::Assess(session, graph::Only(flow, index), commands::Volatile::kValid);
  store::Results results = session.services.last();
  const auto note = [&](const std::string& input, size_t parent) {
    results[parent] = last.AsItIsNow(parent);
    const InputNote about{input, flow.nodes[parent].id, known[parent].reason};
    if (!results[parent]) {
      preview.missing.push_back(about);
    } else if (known[parent].state != commands::Freshness::State::kValid) {
      preview.stale.push_back(about);
    }
  };
  for (size_t i = 0; i < node.inputs.size(); ++i)
    note(node.arguments.inputs[i], node.inputs[i].node);
  for (const size_t variable : node.computed_variables) {
    note("var." + flow.computed_variables[variable].name,
         flow.computed_variables[variable].from.node);
  }
  return results;
}

// Leaves only the outputs, each of which reads only the first rows of the inputs.
void Narrow(const graph::Node& node, std::optional<uint64_t> rows, exec::Attempt& attempt) {
  protocol::NodeJob& job = attempt.RequireLocalJob();
  job.tasks.resize(node.outputs().size());
  for (protocol::LoadJob& load : attempt.loads) load.enough_rows = rows;
  std::vector<protocol::Relation>& relations = job.relations;
  if (std::optional<protocol::Partitioning>& partitioning = job.partitioning) {
    relations.push_back(relations[partitioning->relation]);
    relations.back().limit = rows;
    partitioning->relation = static_cast<uint32_t>(relations.size() - 1);
  }
  for (size_t i = 0; i < job.tasks.size(); ++i) {
    const uint32_t own = job.tasks[i].relation;
    if (relations[own].tables.empty()) relations[own].limit = rows;
    for (size_t t = 0; t < relations[own].tables.size(); ++t) {
      const protocol::TableBinding table = relations[own].tables[t];
      const std::vector<lang::TableName>& names = node.code.queries[i].tables;
      if (std::ranges::find(names, table.name, &lang::TableName::name)->kind ==
          lang::TableName::Kind::kOutput)
        continue;
      // A copy, since a fused input may read another input whole.
      protocol::Relation first = relations[table.relation];
      first.limit = rows;
      relations[own].tables[t].relation = static_cast<uint32_t>(relations.size());
      relations.push_back(std::move(first));
    }
  }
}

Page FirstRows(commands::FlowSession& session, const protocol::Relation& stored, uint64_t rows) {
  return {commands::FetchRows(
              session.services.worker(),
              {.relations = {stored}, .limit = kShownRows, .longest = protocol::kShownCharacters}),
          rows};
}

void ComputeInCluster(commands::FlowSession& session, const exec::NodeWork& work,
                      const graph::ClusterNode& kind, std::optional<uint64_t> rows,
                      Preview& preview) {
  const std::vector<std::string>& outputs = work.node().outputs();
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto [stored, count] = session.services.clusters().FetchQuery(
        kind.connection, exec::PreviewSql(work, i, rows), kShownRows);
    preview.outputs.emplace_back(outputs[i], FirstRows(session, stored, count));
  }
}

plan::Recipe PrepareLastPeriod(commands::FlowSession& session, size_t index) {
  const graph::Calendar& calendar = session.flow.nodes[index].table.value().calendar.value();
  const std::vector<graph::Period> finished = calendar.FinishedBy(UnixMilliseconds() / 1000);
  return session.preparer.PreparePeriod(index,
                                        finished.empty() ? calendar.first() : finished.back(),
                                        exec::NodePreparer::Queries::kOutput);
}

void Compute(commands::FlowSession& session, size_t index, const store::Results& results,
             std::optional<uint64_t> rows, Preview& preview) {
  const exec::NodeWork work{session.services, session.preparer, index, results};
  const graph::Node& node = work.node();
  const auto* in_cluster = std::get_if<graph::ClusterNode>(&node.kind);
  if (in_cluster == nullptr) session.services.clusters().FetchAtMost(rows);
  MakeFolders(session.services.store().objects().staging_folder());
  plan::Recipe recipe = session.preparer.Prepare(index, results);
  if (node.HasTable(TableMode::kPeriods)) recipe = PrepareLastPeriod(session, index);
  if (in_cluster != nullptr) return ComputeInCluster(session, work, *in_cluster, rows, preview);
  exec::Attempt attempt = exec::PlanAttempt(work, std::move(recipe));
  Narrow(node, rows, attempt);
  protocol::Reply reply = session.services.worker().Call(attempt.NextJob());
  while (attempt.IsLoading() && exec::FindFailure(reply) == nullptr) {
    attempt.loaded.push_back(std::get<protocol::Transferred>(reply.body));
    reply = session.services.worker().Call(attempt.NextJob());
  }
  store::NodeReport report = exec::ReadReply(work, attempt, reply);
  preview.notes = std::move(report.messages);
  preview.problems = std::move(report.errors);
  for (size_t i = 0; preview.problems.empty() && i < node.outputs().size(); ++i) {
    const protocol::TaskResult& stored = std::get<protocol::NodeResult>(reply.body).tasks[i];
    preview.outputs.emplace_back(
        node.outputs()[i],
        FirstRows(session, {attempt.RequireLocalJob().tasks[i].path, stored.schema}, stored.rows));
  }
}

}  // namespace

Preview PreviewNode(exec::WorkerPool& pool, const graph::FlowOptions& options,
                    const PreviewRequest& request) {
  store::Store::WaitForWriter(load::FindFlowFile(options.path).folder);
  const Stopwatch stopwatch;
  const auto is_late = [&] { return stopwatch.Milliseconds() >= request.seconds * 1000; };
  const Cancellation deadline(is_late);
  commands::SessionOptions opening{.flow = options, .pool = &pool};
  if (const auto file = request.text ? commands::FileOfNode(options, request.node) : std::nullopt) {
    opening.flow.unsaved[*file] = request.text.value_or("");
  }
  commands::LastResults last(opening);
  commands::FlowSession& session = last.session();
  const size_t index = commands::RequireNode(session.flow, request.node);
  Preview preview;
  try {
    session.checked.RequireUsable(graph::Only(session.flow, index));
    if (session.flow.nodes[index].outputs().empty()) return preview;
    const store::Results results = FindInputs(last, index, preview);
    if (preview.missing.empty()) Compute(session, index, results, request.rows, preview);
  } catch (const Error& error) {
    const bool is_interrupt = error.kind() == Error::Kind::kInterrupted;
    if (is_interrupt) session.services.worker().Stop();  // Before its files are removed.
    if (is_interrupt && !is_late()) throw;
    preview.outputs.clear();
    preview.problems = error.diagnostics();
    if (is_interrupt) {
      preview.problems = {Diagnose("preview-timeout", {},
                                   "the preview was stopped after " +
                                       Counted(static_cast<uint64_t>(request.seconds), "second"),
                                   "preview fewer rows, or run the node")};
    }
  }
  preview.milliseconds = stopwatch.Milliseconds();
  return preview;
}

}  // namespace weir::editor
