#include "commands/kept_results.h"

#include "exec/job_builder.h"

namespace weir {

KeptResults::KeptResults(OpenFlow& open)
    : open_(open), previous_(open.store().PreviousResults(open.flow_id())) {}

const Result* KeptResults::Last(size_t node) const {
  const std::optional<Result>& last = open_.last()[node];
  return last ? &*last : nullptr;
}

const Result* KeptResults::Previous(size_t node) const {
  const auto found = previous_.find(open_.flow().nodes[node].id);
  return found != previous_.end() ? &found->second : nullptr;
}

std::vector<Relation> KeptResults::RowsOf(size_t node, const Result& result, size_t output) {
  Results restored(open_.flow().nodes.size());
  if (!Restore(node, result, restored)) return {};
  JobBuilder builder(open_, restored);
  builder.AddOutput({node, output});
  return builder.TakeRelations();
}

// Adds the result to `restored`, after those that it was computed from if it was fused.
bool KeptResults::Restore(size_t node, const Result& result, Results& restored) {
  if (!open_.store().IsIntact(result)) return false;
  if (result.IsFused()) {
    const Node& owner = open_.flow().nodes[node];
    if (!open_.faults().IsUsable(node) || !owner.computed_variables.empty()) return false;
    for (const OutputRef& input : owner.inputs) {
      const auto was_read = [&](const Result* parent) {
        return parent != nullptr && input.output < parent->outputs.size() &&
               result.recipe.find(parent->outputs[input.output].version) != std::string::npos;
      };
      const auto restore = [&](const Result* parent) {
        return was_read(parent) && Restore(input.node, *parent, restored);
      };
      const std::optional<Result>& known = restored[input.node];
      if (known ? !was_read(&*known) : !restore(Last(input.node)) && !restore(Previous(input.node)))
        return false;
    }
    try {
      if (open_.RecipeOf(node, restored) != result.recipe) return false;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      return false;  // A file is gone.
    }
  }
  restored[node] = result;
  return true;
}

}  // namespace weir
