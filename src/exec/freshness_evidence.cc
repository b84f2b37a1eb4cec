#include "exec/freshness_evidence.h"

namespace weir {

Recipe ProjectEvidence::Prepare(size_t node, const Results& inputs) {
  return preparer_.Prepare(node, inputs);
}

const SqlTraits& ProjectEvidence::TraitsOf(size_t node) const {
  return preparer_.traits()[node];
}

const std::optional<Result>& ProjectEvidence::LastResultOf(size_t node) const {
  return services_.last()[node];
}

bool ProjectEvidence::IsIntact(const Result& result) {
  return services_.store().IsIntact(result);
}

std::optional<Result> ProjectEvidence::FindResult(const std::string& key) {
  return services_.store().FindResult(key);
}

bool ProjectEvidence::IsFitForRun(size_t node, const Result& result) {
  if (!services_.clusters().Holds(result)) return false;
  // A result of another environment or an earlier run has not been checked against these types.
  const std::optional<Result>& last = LastResultOf(node);
  if (result.IsFused() || (last && last->key == result.key)) return true;
  if (!types_) types_.emplace(services_);
  return types_->AreKeptBy(node, result);
}

}  // namespace weir
