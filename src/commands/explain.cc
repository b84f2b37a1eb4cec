#include "commands/explain.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/hash.h"
#include "base/text.h"
#include "plan/recipe.h"

namespace weir {
namespace {

using Action = Intent::Action;

// Goes the executor's way for as long as no rows are needed to know a recipe.
class Explainer {
 public:
  Explainer(OpenFlow& open, const Plan& plan) : open_(open), plan_(plan) {}

  // Empty when the node is reused.
  std::string WhyComputed(size_t node) {
    const std::optional<Result>& last = open_.last()[node];
    for (const size_t parent : open_.flow().nodes[node].parents) {
      if (results_[parent]) continue;
      if (std::string reason = WhyAlways(node); !reason.empty()) return reason;
      if (!last) return "it has no result yet";
      return fmt::format("'{}' upstream is computed first, and may change",
                         open_.flow().nodes[parent].id);
    }
    try {
      return WhyComputed(node, open_.RecipeOf(node, results_));
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::kFailed) throw;
      return "it will fail: " + error.diagnostics().at(0).message;
    }
  }

  bool HasStoredRows(size_t node) const {
    const std::optional<Result>& result = results_[node];
    return result && !result->IsFused();
  }

 private:
  std::string WhyAlways(size_t node) const {
    return plan_.force ? "the run is forced" : open_.traits()[node].volatility;
  }

  std::string WhyComputed(size_t node, const std::string& recipe) {
    const bool fused = plan_.why_stored[node].empty();
    const std::string key = Digest(recipe);
    std::string reason = WhyAlways(node);
    std::optional<Result> found;
    if (reason.empty()) found = FindReusable(open_, node, key, fused);
    if (found && (fused || !found->IsFused())) {
      results_[node] = std::move(found);
      return {};
    }
    if (fused) {
      Result& result = results_[node].emplace();
      for (const std::string& name : open_.flow().nodes[node].outputs())
        result.outputs.push_back({.name = name, .version = Digest(key + name)});
    }
    if (!reason.empty()) return reason;
    if (found) return "it was fused, so its rows are not stored";
    const std::optional<Result>& last = open_.last()[node];
    if (!last) return "it has no result yet";
    return last->recipe == recipe ? "its stored result is missing or was altered"
                                  : ExplainChange(last->recipe, recipe);
  }

  OpenFlow& open_;
  const Plan& plan_;
  Results results_ = Results(open_.flow().nodes.size());
};

}  // namespace

std::vector<Intent> ExplainRun(const RunOptions& options) {
  OpenFlow open({.flow = options.flow});
  const Plan plan = PlanRun(open, options);
  const std::vector<Node>& nodes = open.flow().nodes;
  std::vector<size_t> order = open.flow().order;
  std::erase_if(order, [&](size_t node) { return !plan.included[node]; });

  Explainer explainer(open, plan);
  std::vector<Intent> intents(nodes.size(), {.action = Action::kReuse});
  for (const size_t node : order) intents[node].reason = explainer.WhyComputed(node);
  std::vector<Intent> ordered;
  std::ranges::reverse(order);
  for (const size_t node : order) {
    std::vector<std::string> readers;
    for (const size_t child : nodes[node].children) {
      if (intents[child].action != Action::kReuse) readers.push_back("'" + nodes[child].id + "'");
    }
    Intent& intent = intents[node];
    intent.id = nodes[node].id;
    if (intent.reason.empty() && (readers.empty() || explainer.HasStoredRows(node))) {
      intent.reason = "a result of the same code, values and inputs is there";
    } else if (plan.why_stored[node].empty() && !readers.empty()) {
      intent.action = Action::kFuse;
      if (intent.reason.empty()) intent.reason = "it is unchanged, but its rows are not stored";
      intent.storage = "computed inside " + Join(readers, ", ");
    } else {
      intent.action = Action::kRun;
      const std::string_view why = plan.why_stored[node];
      if (!nodes[node].outputs().empty())
        intent.storage = fmt::format("stored, since {}", why.empty() ? "no reader runs" : why);
    }
    ordered.push_back(intent);
  }
  std::ranges::reverse(ordered);
  return ordered;
}

}  // namespace weir
