#include "plan/checked_flow.h"

namespace weir::plan {

CheckedFlow::CheckedFlow(const graph::Flow& flow, Problems problems, const FactsLookup& lookup)
    : flow_(flow),
      problems_(std::move(problems)),
      traits_(Guard(flow, flow.nodes, lookup, problems_)) {}

void CheckedFlow::RequireValid() const {
  if (problems_.HasErrors()) throw Error(Error::Kind::kRefused, problems_.Sorted());
}

void CheckedFlow::RequireUsable(const std::vector<bool>& nodes) const {
  Problems found;
  bool is_usable = true;
  for (const Diagnostic& problem : faults_.of_flow()) found.Add(problem);
  for (size_t node = 0; node < nodes.size(); ++node) {
    if (!nodes[node] || faults_.IsUsable(node)) continue;
    is_usable = false;
    for (const Diagnostic& problem : faults_.Of(flow_.nodes[node].id)) found.Add(problem);
  }
  if (found.HasErrors()) throw Error(Error::Kind::kRefused, found.Sorted());
  if (!is_usable) RequireValid();  // The cause was reported for another node.
}

}  // namespace weir::plan
