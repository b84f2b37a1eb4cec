#include "plan/freshness.h"

#include <algorithm>

#include "base/hash.h"
#include "graph/graph.h"

namespace weir::plan {

FreshnessVerdict FreshnessWalk::Judge(size_t node, const store::Results& inputs,
                                      bool may_fuse) const {
  FreshnessVerdict verdict;
  try {
    verdict.staleness = Prepare(node, inputs, verdict);
    verdict.why_always =
        is_forced_ ? "the run is forced" : evidence_.WhyAlways(node, verdict.recipe);
    if (verdict.recipe) verdict.staleness = Match(node, may_fuse, verdict);
    if (verdict.found && (purpose_ == Purpose::kStatus || purpose_ == Purpose::kDisplay))
      verdict.why_unchecked = evidence_.WhyUnchecked(node, *verdict.found, inputs);
    if (!verdict.why_unchecked.empty()) verdict.staleness = Staleness::kUnchecked;
  } catch (const Error& error) {
    const bool is_fatal = purpose_ == Purpose::kRun ? error.kind() != Error::Kind::kFailed
                                                    : error.kind() == Error::Kind::kInterrupted;
    if (is_fatal) throw;
    return {.staleness = Staleness::kCannotTell, .error = error};
  }
  const bool trusts_last = purpose_ == Purpose::kDisplay || purpose_ == Purpose::kBinding;
  verdict.is_valid =
      verdict.staleness == Staleness::kNone && (trusts_last || verdict.why_always.empty());
  return verdict;
}

std::vector<FreshnessVerdict> FreshnessWalk::JudgeAll(std::vector<bool> wanted,
                                                      store::Results& results,
                                                      const RunPlan* plan) const {
  const graph::Flow& flow = checked_.flow();
  graph::MarkAncestors(flow, wanted);
  results.assign(flow.nodes.size(), std::nullopt);
  std::vector<FreshnessVerdict> verdicts(flow.nodes.size(), {.staleness = Staleness::kNoResult});
  for (const size_t node : flow.order) {
    if (!wanted[node]) continue;
    FreshnessVerdict& verdict = verdicts[node] =
        Judge(node, results, plan == nullptr || plan->Fuses(node));
    if (verdict.is_valid) {
      results[node].swap(verdict.found);
    } else if (plan != nullptr && plan->Fuses(node) && verdict.recipe) {
      results[node] = FusedResultOf(*verdict.recipe, flow.nodes[node]);
    }
  }
  return verdicts;
}

// Gives the verdict a recipe, or returns what stands in the way of one.
Staleness FreshnessWalk::Prepare(size_t node, const store::Results& inputs,
                                 FreshnessVerdict& verdict) const {
  const graph::Node& owner = checked_.flow().nodes[node];
  const bool wants_recipe = purpose_ == Purpose::kRun || evidence_.LastResultOf(node) ||
                            (purpose_ == Purpose::kBinding && !owner.computed_variables.empty());
  if (!wants_recipe) return Staleness::kNoResult;
  if (!checked_.faults().IsUsable(node)) return Staleness::kUnusable;
  for (const size_t parent : owner.parents) {
    verdict.parent = parent;
    if (!inputs[parent]) return Staleness::kUpstream;
  }
  if (purpose_ == Purpose::kBinding && NeedsNetwork(node, inputs)) return Staleness::kNeedsNetwork;
  verdict.recipe = evidence_.Prepare(node, inputs);
  return Staleness::kNone;
}

bool FreshnessWalk::NeedsNetwork(size_t node, const store::Results& inputs) const {
  const graph::Node& owner = checked_.flow().nodes[node];
  const auto is_in_cluster = [&](size_t parent) { return inputs[parent]->IsInCluster(); };
  return evidence_.TraitsOf(node).ReadsUrl() ||
         (!owner.computed_variables.empty() && std::ranges::any_of(owner.parents, is_in_cluster));
}

// Looks for a result of the verdict's recipe.
Staleness FreshnessWalk::Match(size_t node, bool may_fuse, FreshnessVerdict& verdict) const {
  const std::string recipe = verdict.recipe->Text();
  const std::optional<store::Result>& last = evidence_.LastResultOf(node);
  const bool is_unchanged = last && last->recipe == recipe;
  const bool is_for_run = purpose_ == Purpose::kRun;
  std::optional<store::Result>& found = verdict.found;
  if (resumes_ && verdict.why_always == kReadsDatabase) {
    found = evidence_.FindLastRead(node, Digest(recipe));
    verdict.is_resumed = found.has_value();
    if (found) verdict.why_always.clear();
  }
  // A run that computes it anyway has no use for one.
  if (!found && (!is_for_run || verdict.why_always.empty())) {
    const graph::Node& owner = checked_.flow().nodes[node];
    // Of a table's node, only the table outlasts the cache.
    const bool is_whole = last && (!owner.table || last->outputs.size() == owner.outputs().size());
    if (is_unchanged && is_whole && (may_fuse || !last->IsFused()) && evidence_.IsIntact(*last))
      found = last;
    // An earlier result of the same batch is another table.
    if (is_for_run && !found && !owner.table) found = evidence_.FindResult(Digest(recipe));
    if (is_for_run && found && !evidence_.IsFitForRun(node, *found)) found.reset();
  }
  if (found) return found->IsFused() && !may_fuse ? Staleness::kWasFused : Staleness::kNone;
  if (!last) return Staleness::kNoResult;
  return is_unchanged ? Staleness::kDamaged : Staleness::kRecipeChanged;
}

std::string ExplainStaleness(const FreshnessVerdict& verdict, const store::Result* last) {
  if (verdict.staleness == Staleness::kWasFused) return "it was fused, so its rows are not stored";
  if (last == nullptr) return "it has no result yet";
  if (verdict.staleness == Staleness::kUnchecked) return verdict.why_unchecked;
  if (verdict.staleness == Staleness::kUnusable) return "it cannot run as it is";
  if (verdict.staleness == Staleness::kDamaged)
    return "its stored result is missing or was altered";
  return verdict.recipe.value().ExplainChangeFrom(Recipe::Parse(last->recipe));
}

}  // namespace weir::plan
