#include "exec/freshness_evidence.h"

#include "store/last_reads.h"

namespace weir::exec {

plan::Recipe ProjectEvidence::Prepare(size_t node, const store::Results& inputs) {
  return preparer_.Prepare(node, inputs);
}

const plan::SqlTraits& ProjectEvidence::TraitsOf(size_t node) const {
  return preparer_.traits()[node];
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
  return store::FindLastRead(services_.store(), services_.flow_id(), preparer_.nodes()[node].id,
                             key);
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
