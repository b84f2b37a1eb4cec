#include "commands/list_nodes.h"

#include "base/files.h"
#include "commands/flow_session.h"

namespace weir::commands {

NodeList ListNodes(const graph::FlowOptions& options, const plan::RunChoices& choices) {
  const FlowSession session({.flow = options, .access = store::Store::Access::kNone});
  const graph::Flow& flow = session.flow;
  RequireFlow(flow);
  const plan::RunPlan plan = plan::PlanRun(session.checked, choices);
  NodeList list{.warnings = plan.warnings};
  for (const size_t index : flow.order) {
    if (!plan.included[index]) continue;
    const graph::Node& node = flow.nodes[index];
    ListedNode& listed = list.nodes.emplace_back(
        ListedNode{node.id, PublicUrl(node.Path()), node.description, node.tags});
    for (const size_t parent : node.parents) listed.parents.push_back(flow.nodes[parent].id);
    for (const lang::Block& block : node.definition->blocks) {
      if (block.kind == lang::Block::Kind::kTest) listed.tests.push_back(block.name);
    }
    for (const graph::NodeRule& rule : node.rules) listed.tests.push_back(rule.name);
  }
  return list;
}

}  // namespace weir::commands
