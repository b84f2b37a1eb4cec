#include "commands/kept_results.h"

#include "commands/flow_session.h"
#include "exec/job_inputs.h"

namespace weir::commands {

KeptResults::KeptResults(FlowSession& session)
    : session_(session),
      previous_(session.services.store().PreviousResults(session.services.flow_id())) {}

const store::Result* KeptResults::Last(size_t node) const {
  const std::optional<store::Result>& last = session_.services.last()[node];
  return last ? &*last : nullptr;
}

const store::Result* KeptResults::Previous(size_t node) const {
  const auto found = previous_.find(session_.flow.nodes[node].id);
  return found != previous_.end() ? &found->second : nullptr;
}

std::vector<protocol::Relation> KeptResults::RowsOf(size_t node, const store::Result& result,
                                                    size_t output) {
  store::Results restored(session_.flow.nodes.size());
  if (result.IsFiltered() || !Restore(node, result, restored)) return {};
  exec::JobInputs relations(session_.services, session_.preparer, restored);
  relations.AddOutput({node, output});
  return relations.TakeRelations();
}

// Adds the result to `restored`, after those that it was computed from if it was fused.
bool KeptResults::Restore(size_t node, const store::Result& result, store::Results& restored) {
  if (!session_.services.store().IsIntact(result)) return false;
  if (result.IsFused()) {
    const graph::Node& owner = session_.flow.nodes[node];
    if (!session_.checked.faults().IsUsable(node) || !owner.computed_variables.empty())
      return false;
    for (const graph::OutputRef& input : owner.inputs) {
      const auto was_read = [&](const store::Result* parent) {
        return parent != nullptr && input.output < parent->outputs.size() &&
               result.recipe.find(parent->outputs[input.output].version) != std::string::npos;
      };
      const auto restore = [&](const store::Result* parent) {
        return was_read(parent) && Restore(input.node, *parent, restored);
      };
      const std::optional<store::Result>& known = restored[input.node];
      if (known ? !was_read(&*known) : !restore(Last(input.node)) && !restore(Previous(input.node)))
        return false;
    }
    try {
      if (session_.preparer.Prepare(node, restored).Text() != result.recipe) return false;
    } catch (const Error& error) {
      if (error.kind() == Error::Kind::kInterrupted) throw;
      return false;  // A file is gone.
    }
  }
  restored[node] = result;
  return true;
}

}  // namespace weir::commands
