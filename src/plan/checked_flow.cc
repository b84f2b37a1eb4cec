#include "plan/checked_flow.h"

#include <algorithm>

#include "base/text.h"
#include "graph/flow_macros.h"

namespace weir::plan {

namespace {

std::vector<SqlTraits> GuardFlow(const graph::Flow& flow, const FactsLookup& lookup,
                                 const MacroCheck& check_macros, Problems& problems) {
  std::vector<SqlTraits> traits = Guard(flow, flow.nodes, lookup, problems);
  // Creating a macro binds it, so the guard must have allowed it.
  const auto is_of_macro = [](const Diagnostic& it) {
    return it.severity == Severity::kError &&
           it.file.starts_with(graph::kMacroFolder + std::string("/"));
  };
  if (Contains(flow.uses_macro, true) && std::ranges::none_of(problems.all(), is_of_macro))
    check_macros(problems);
  return traits;
}

}  // namespace

CheckedFlow::CheckedFlow(const graph::Flow& flow, Problems problems, const FactsLookup& lookup,
                         const MacroCheck& check_macros)
    : flow_(flow),
      problems_(std::move(problems)),
      traits_(GuardFlow(flow, lookup, check_macros, problems_)) {}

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
