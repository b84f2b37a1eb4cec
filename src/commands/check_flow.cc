#include "commands/check_flow.h"

#include "commands/flow_session.h"
#include "exec/column_inference.h"
#include "exec/rules/node_rules.h"

namespace weir::commands {

FlowCheck CheckFlow(const graph::FlowOptions& options) {
  FlowSession session({.flow = options, .access = store::Store::Access::kNone});
  Problems problems = session.checked.problems();
  for (size_t node = 0; node < session.flow.nodes.size(); ++node) {
    // Only a warning: the flow may be checked on one machine and run on another.
    if (std::optional<Diagnostic> missing =
            session.services.interpreters().Missing(session.flow.nodes[node])) {
      missing->severity = Severity::kWarning;
      problems.Add(std::move(*missing));
    }
    if (!session.flow.nodes[node].computed_variables.empty()) continue;
    for (const plan::FileRead& file : session.preparer.traits()[node].files) {
      try {
        if (!IsUrl(file.pattern)) session.services.IdentityOf(file);
      } catch (const Error& error) {
        // Only a warning: data often arrives after the code that reads it.
        Diagnostic missing = error.diagnostics().front();
        missing.severity = Severity::kWarning;
        problems.Add(std::move(missing));
      }
    }
  }
  if (!problems.HasErrors()) {
    for (Diagnostic& orphan : session.services.tables().WarnOfOrphans())
      problems.Add(std::move(orphan));
  }
  FlowCheck checked;
  const std::vector<exec::BoundNode> bound = exec::InferColumns(
      session.services, session.preparer, std::vector(session.flow.nodes.size(), true));
  for (const size_t node : session.flow.order) {
    for (const Diagnostic& error : bound[node].errors) problems.Add(error);
    for (Diagnostic& flaw : exec::JudgeColumnNotes(session.flow, node, bound))
      problems.Add(std::move(flaw));
    if (bound[node].is_origin && !graph::HasError(bound[node].errors))
      checked.gaps.push_back({session.flow.nodes[node].id, bound[node].unknown});
  }
  checked.problems = problems.Sorted();
  return checked;
}

}  // namespace weir::commands
