#include "commands/review/trial_run.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdint>

#include "base/files.h"
#include "exec/job_inputs.h"
#include "graph/graph.h"
#include "plan/fusion.h"
#include "plan/gate.h"
#include "protocol/schema.h"

namespace weir::commands {

TrialRun::TrialRun(FlowSession& session, const std::vector<bool>& wanted) : session_(session) {
  const size_t size = flow_.nodes.size();
  std::vector<bool> stored = wanted;
  for (size_t node = 0; node < size; ++node) {
    if (!wanted[node] || !flow_.nodes[node].code.exported) continue;
    stored[node] = false;
    for (const graph::OutputRef& input : flow_.nodes[node].inputs) stored[input.node] = true;
  }
  std::vector<bool> tables = stored;
  graph::MarkAncestors(flow_, tables);
  plan_ = {.included = tables,
           .why_stored = plan::ChooseStored(flow_, session.checked.traits(), stored),
           .rebuilt = std::vector<bool>(size),
           .given = store::Results(size),
           .is_trial = true};
  // Only a table needs its guards, without which it would be held back.
  for (size_t node = 0; node < size; ++node) tables[node] = tables[node] && flow_.nodes[node].table;
  tables = plan::WithGuards(flow_, std::move(tables));
  for (size_t node = 0; node < size; ++node) {
    const bool is_in_cluster = !flow_.nodes[node].kind_traits().connection.empty();
    plan_.included[node] = (plan_.included[node] || tables[node]) && !is_in_cluster;
  }
}

std::vector<size_t> TrialRun::LeaveOut(const std::function<bool(size_t node)>& is_shared) {
  std::vector<size_t> needed;
  const std::vector<bool> included = plan_.included;
  for (size_t node = 0; node < included.size(); ++node) {
    if (!included[node] || !is_shared(node)) continue;
    plan_.included[node] = false;
    const auto needs_it = [&](size_t child) { return !is_shared(child); };
    if (plan::IsGuard(flow_.nodes[node]) ||
        std::ranges::any_of(flow_.nodes[node].children, needs_it))
      needed.push_back(node);
  }
  return needed;
}

void TrialRun::Run(exec::Progress& progress) {
  MakeFolders(session_.services.store().objects().staging_folder());
  session_.services.tables().Follow(plan_);
  run_ = exec::Execute(session_.services, session_.preparer, plan_, progress);
  if (run_.interrupted) throw Error::Interrupted();
}

std::vector<std::string> TrialRun::OutputsOf(const graph::Node& node) {
  return node.code.exported ? std::vector<std::string>{"export"} : node.outputs();
}

ComparedTable TrialRun::RowsOf(size_t node, size_t output) {
  const graph::Node& owner = flow_.nodes[node];
  if (!owner.code.exported) {
    if (!run_.results[node]) ThrowCause(node);
    const store::Output& stored = run_.results[node].value().outputs.at(output);
    return {session_.services.RowsOf(stored), protocol::StoredColumns(stored.schema),
            static_cast<uint64_t>(stored.rows)};
  }
  if (!owner.code.reads.empty() || !owner.computed_variables.empty())
    throw Error::Failed("only a run can compute what this export writes");
  for (const graph::OutputRef& input : owner.inputs) {
    if (!run_.results[input.node]) ThrowCause(input.node);
  }
  exec::JobInputs relations(session_.services, session_.preparer, run_.results);
  relations.AddQuery(node, owner.code.queries.size() - 1);
  return StoreRows(session_.services, relations.TakeRelations(), "'" + owner.id + "'");
}

void TrialRun::ThrowCause(size_t node) const {
  const std::vector<bool> causes = plan::WithGuards(flow_, graph::Only(flow_, node));
  for (const size_t cause : flow_.order) {
    if (!causes[cause]) continue;
    const graph::Node& owner = flow_.nodes[cause];
    if (const std::string cluster = owner.kind_traits().connection; !cluster.empty())
      throw Error::Failed(
          fmt::format("'{}' runs on '{}', where only a run computes", owner.id, cluster),
          "run both sides in environments of their own, and compare those");
    if (const std::vector<Diagnostic>& errors = run_.reports[cause].errors; !errors.empty())
      throw Error::Failed(
          fmt::format("'{}' failed: {}{}", owner.id, PlaceOf(errors[0]), errors[0].message),
          errors[0].hint);
  }
  throw Error::Failed("a node that it needs has failed");
}

}  // namespace weir::commands
