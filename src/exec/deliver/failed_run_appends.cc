#include "exec/deliver/failed_run_appends.h"

#include <algorithm>
#include <set>

#include "base/text.h"
#include "store/outbox.h"

namespace weir::exec {
namespace {

bool AppendsToTable(const graph::Node& node) {
  return node.code.exported && node.code.exported->table &&
         node.code.exported->table->mode == sql::WriteMode::kAppend;
}

// A table goes by its name alone, since its schema and connection can be spelled in several ways.
std::string DestinationOf(const lang::Export& exported) {
  return exported.table ? Lower(exported.table->table) : exported.destination;
}

// It may have been renamed since, or given another destination. Null if it has left the flow.
const graph::Node* NodeOf(const std::vector<graph::Node>& nodes, const store::Retry& retry) {
  const auto likeness = [&](const graph::Node& node) {
    if (!node.code.exported) return 0;
    return (DestinationOf(*node.code.exported) == retry.destination ? 2 : 0) +
           (node.id == retry.node ? 1 : 0);
  };
  const auto node = std::ranges::max_element(nodes, {}, likeness);
  return node != nodes.end() && likeness(*node) > 0 ? &*node : nullptr;
}

const store::NodeReport* OutcomeOf(const RunReport& report, const graph::Node& node) {
  const auto outcome = std::ranges::find(report.nodes, node.id, &store::NodeReport::id);
  return outcome != report.nodes.end() ? &*outcome : nullptr;
}

// The exports that failed or were held back, and the appends that got through.
std::vector<store::Retry> RetriesOf(const std::vector<graph::Node>& nodes,
                                    const RunReport& report) {
  std::vector<store::Retry> retries;
  for (const graph::Node& node : nodes) {
    const store::NodeReport* outcome = node.code.exported ? OutcomeOf(report, node) : nullptr;
    if (outcome == nullptr) continue;
    const bool is_owed = outcome->status != store::NodeStatus::kRan;
    if (is_owed || AppendsToTable(node))
      retries.push_back({report.id, node.id, DestinationOf(*node.code.exported), is_owed});
  }
  return retries;
}

}  // namespace

bool HasAppends(const std::vector<graph::Node>& nodes) {
  return std::ranges::any_of(nodes, AppendsToTable);
}

bool RecordRetries(RunServices& services, const std::vector<graph::Node>& nodes,
                   const RunReport& report) {
  std::vector<store::Retry> left_out;
  std::set<int64_t> retried_runs;
  std::set<int64_t> owing_runs;
  for (store::Retry& retry : store::ListRetries(services.store(), services.flow_id())) {
    const graph::Node* node = NodeOf(nodes, retry);
    if (node == nullptr) continue;
    if (retry.is_owed) owing_runs.insert(retry.run);
    if (OutcomeOf(report, *node) != nullptr) {
      retried_runs.insert(retry.run);
    } else {
      left_out.push_back(std::move(retry));
    }
  }
  bool is_unfinished = !report.Succeeded();
  for (store::Retry& retry : left_out) {
    if (!retried_runs.contains(retry.run)) continue;
    is_unfinished |= owing_runs.contains(retry.run);
    retry.run = report.id;
  }
  if (is_unfinished) std::ranges::move(RetriesOf(nodes, report), std::back_inserter(left_out));
  store::SetRetries(services.store(), services.flow_id(), left_out);
  return is_unfinished;
}

}  // namespace weir::exec
