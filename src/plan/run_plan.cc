#include "plan/run_plan.h"

#include "plan/fusion.h"
#include "plan/gate.h"
#include "plan/selection.h"

namespace weir::plan {

RunPlan PlanRun(const CheckedFlow& checked, const RunChoices& choices) {
  const graph::Flow& flow = checked.flow();
  choices.despite_other_errors ? checked.RequireUsable({}) : checked.RequireValid();
  Selection selection = Select(flow, choices.select);
  selection.included = WithGuards(flow, std::move(selection.included),
                                  [&](size_t node) { return checked.faults().IsUsable(node); });
  checked.RequireUsable(selection.included);
  const bool keeps_all =
      choices.keep.value_or(flow.keep) == graph::Keep::kAll || checked.problems().HasErrors();
  return {selection.included,
          keeps_all ? std::vector<std::string_view>(flow.nodes.size(), "every output is kept")
                    : ChooseStored(flow, checked.traits(), selection.named),
          choices.force, choices.resume};
}

}  // namespace weir::plan
