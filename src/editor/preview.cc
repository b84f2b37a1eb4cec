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

namespace weir {
namespace {

constexpr uint64_t kShownRows = 1000;

// The results that the node would read. Notes those that are missing or stale.
Results FindInputs(LastResults& last, size_t index, Preview& preview) {
  FlowSession& session = last.session();
  const Flow& flow = session.flow;
  const Node& node = flow.nodes[index];
  const std::vector<Freshness> known = Assess(session, Only(flow, index), Volatile::kValid);
  Results results = session.services.last();
  const auto note = [&](const std::string& input, size_t parent) {
    results[parent] = last.AsItIsNow(parent);
    const InputNote about{input, flow.nodes[parent].id, known[parent].reason};
    if (!results[parent]) {
      preview.missing.push_back(about);
    } else if (known[parent].state != Freshness::State::kValid) {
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
void Narrow(const Node& node, std::optional<uint64_t> rows, Attempt& attempt) {
  NodeJob& job = *attempt.local_job();
  job.tasks.resize(node.outputs().size());
  for (LoadJob& load : attempt.loads) load.enough_rows = rows;
  std::vector<Relation>& relations = job.relations;
  if (std::optional<Partitioning>& partitioning = job.partitioning) {
    relations.push_back(relations[partitioning->relation]);
    relations.back().limit = rows;
    partitioning->relation = static_cast<uint32_t>(relations.size() - 1);
  }
  for (size_t i = 0; i < job.tasks.size(); ++i) {
    const uint32_t own = job.tasks[i].relation;
    if (relations[own].tables.empty()) relations[own].limit = rows;
    for (size_t t = 0; t < relations[own].tables.size(); ++t) {
      const TableBinding table = relations[own].tables[t];
      const std::vector<TableName>& names = node.code.queries[i].tables;
      if (std::ranges::find(names, table.name, &TableName::name)->kind == TableName::Kind::kOutput)
        continue;
      // A copy, since a fused input may read another input whole.
      Relation first = relations[table.relation];
      first.limit = rows;
      relations[own].tables[t].relation = static_cast<uint32_t>(relations.size());
      relations.push_back(std::move(first));
    }
  }
}

Page FirstRows(FlowSession& session, const Relation& stored, uint64_t rows) {
  return {FetchRows(session.services.worker(),
                    {.relations = {stored}, .limit = kShownRows, .longest = kShownCharacters}),
          rows};
}

void ComputeInCluster(FlowSession& session, const NodeWork& work, const ClusterNode& kind,
                      std::optional<uint64_t> rows, Preview& preview) {
  const std::vector<std::string>& outputs = work.node().outputs();
  for (size_t i = 0; i < outputs.size(); ++i) {
    const auto [stored, count] = session.services.clusters().FetchQuery(
        kind.connection, PreviewSql(work, i, rows), kShownRows);
    preview.outputs.emplace_back(outputs[i], FirstRows(session, stored, count));
  }
}

void Compute(FlowSession& session, size_t index, const Results& results,
             std::optional<uint64_t> rows, Preview& preview) {
  const NodeWork work{session.services, session.preparer, index, results};
  const Node& node = work.node();
  const auto* in_cluster = std::get_if<ClusterNode>(&node.kind);
  if (in_cluster == nullptr) session.services.clusters().FetchAtMost(rows);
  MakeFolders(session.services.store().objects().staging_folder());
  Recipe recipe = session.preparer.Prepare(index, results);
  if (in_cluster != nullptr) return ComputeInCluster(session, work, *in_cluster, rows, preview);
  Attempt attempt = PlanAttempt(work, std::move(recipe));
  Narrow(node, rows, attempt);
  Reply reply = session.services.worker().Call(attempt.NextJob());
  while (attempt.IsLoading() && FindFailure(reply) == nullptr) {
    attempt.loaded.push_back(std::get<Transferred>(reply.body));
    reply = session.services.worker().Call(attempt.NextJob());
  }
  NodeReport report = ReadReply(work, attempt, reply);
  preview.notes = std::move(report.messages);
  preview.problems = std::move(report.errors);
  for (size_t i = 0; preview.problems.empty() && i < node.outputs().size(); ++i) {
    const TaskResult& stored = std::get<NodeResult>(reply.body).tasks[i];
    preview.outputs.emplace_back(
        node.outputs()[i],
        FirstRows(session, {attempt.local_job()->tasks[i].path, stored.schema}, stored.rows));
  }
}

}  // namespace

Preview PreviewNode(WorkerPool& pool, const FlowOptions& options, const PreviewRequest& request) {
  Store::WaitForWriter(FindFlowFile(options.path).folder);
  const Stopwatch stopwatch;
  const auto is_late = [&] { return stopwatch.Milliseconds() >= request.seconds * 1000; };
  const Cancellation deadline(is_late);
  SessionOptions opening{.flow = options, .pool = &pool};
  if (const auto file = request.text ? FileOfNode(options, request.node) : std::nullopt) {
    opening.flow.unsaved[*file] = request.text.value_or("");
  }
  LastResults last(opening);
  FlowSession& session = last.session();
  const size_t index = RequireNode(session.flow, request.node);
  Preview preview;
  try {
    session.checked.RequireUsable(Only(session.flow, index));
    if (session.flow.nodes[index].outputs().empty()) return preview;
    const Results results = FindInputs(last, index, preview);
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

}  // namespace weir
