#include "exec/freshness_evidence.h"

#include "exec/rules/node_rules.h"
#include "exec/tables/due_periods.h"
#include "store/last_reads.h"

namespace weir::exec {

plan::Recipe ProjectEvidence::Prepare(size_t node, const store::Results& inputs) {
  return preparer_.Prepare(node, inputs);
}

const plan::SqlTraits& ProjectEvidence::TraitsOf(size_t node) const {
  return preparer_.traits()[node];
}

std::string ProjectEvidence::WhyAlways(size_t node, const std::optional<plan::Recipe>& recipe) {
  const graph::Node& owner = services_.flow().nodes[node];
  if (!owner.table) return TraitsOf(node).volatility;
  if (services_.tables().IsRebuilt(node)) return "it is rebuilt";
  if (services_.tables().IsLost(node)) return "its table is missing";
  if (!owner.HasTable(TableMode::kPeriods)) return TraitsOf(node).volatility;
  const store::TableState* table = services_.tables().Before(node);
  const std::string sources = recipe             ? recipe->StateOf(plan::Ingredient::Kind::kSources)
                              : table != nullptr ? table->sources
                                                 : "";
  const NodeParts parts = services_.parts().Peek(owner.id, sources);
  return WhyPeriodsAreDue(FindDuePeriods(services_, node, parts),
                          preparer_.checked().traits()[node]);
}

const std::optional<store::Result>& ProjectEvidence::LastResultOf(size_t node) const {
  return services_.last()[node];
}

bool ProjectEvidence::IsIntact(const store::Result& result) {
  return services_.store().IsIntact(result);
}

std::optional<store::Result> ProjectEvidence::FindResult(const std::string& key) {
  return services_.store().FindResult(key);
}

std::optional<store::Result> ProjectEvidence::FindLastRead(size_t node, const std::string& key) {
  const graph::Node& owner = preparer_.nodes()[node];
  std::optional<store::Result> read =
      store::FindLastRead(services_.store(), services_.flow_id(), owner.id, key);
  // What a table was to become is of no use, unless it did.
  const std::optional<store::Result>& last = LastResultOf(node);
  if (read && owner.table && (!last || last->outputs.at(0).version != read->outputs.at(0).version))
    read.reset();
  return read;
}

std::string ProjectEvidence::WhyUnchecked(size_t node, const store::Result& result,
                                          const store::Results& inputs) {
  store::NodeReport report;
  if (!RecallNodeRules(services_, node, result, inputs, report))
    return "its rules, or the rows that they read, changed";
  return report.errors.empty() ? "" : report.errors[0].message;
}

bool ProjectEvidence::IsFitForRun(size_t node, const store::Result& result) {
  if (!services_.clusters().Holds(result)) return false;
  // A result of another environment or an earlier run has not been checked against these types.
  const std::optional<store::Result>& last = LastResultOf(node);
  if (result.IsFused() || (last && last->key == result.key)) return true;
  if (!types_) types_.emplace(services_);
  return types_->AreKeptBy(node, result);
}

}  // namespace weir::exec
