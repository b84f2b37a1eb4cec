#include "plan/gate.h"

#include <algorithm>

#include "graph/graph.h"

namespace weir::plan {

bool IsGuard(const graph::Node& node) {
  return node.definition == nullptr || (node.outputs().empty() && !node.definition->Exports());
}

std::vector<bool> WithGuards(const graph::Flow& flow, std::vector<bool> nodes,
                             const NodeTest& can_run) {
  graph::MarkAncestors(flow, nodes);
  std::vector<bool> is_stuck(nodes.size());
  for (size_t i = 0; can_run && i < nodes.size(); ++i) is_stuck[i] = !can_run(i);
  graph::MarkDescendants(flow, is_stuck);
  // A guard may need an accumulated table, which changes only past guards of its own.
  for (bool has_new_table = true; has_new_table;) {
    const std::vector<bool> before = nodes;
    for (const size_t i : flow.order) {
      const graph::Node& node = flow.nodes[i];
      if (nodes[i] || is_stuck[i] || !IsGuard(node)) continue;
      nodes[i] = std::ranges::any_of(node.parents, [&](size_t parent) { return nodes[parent]; });
    }
    graph::MarkAncestors(flow, nodes);
    has_new_table = std::ranges::any_of(
        flow.order, [&](size_t i) { return nodes[i] && !before[i] && flow.nodes[i].table; });
  }
  return nodes;
}

std::vector<std::optional<size_t>> FindObstacles(const graph::Flow& flow,
                                                 const NodeTest& has_passed) {
  std::vector<std::optional<size_t>> obstacles(flow.nodes.size());
  for (const size_t i : flow.order) {
    std::optional<size_t>& obstacle = obstacles[i];
    for (const size_t parent : flow.nodes[i].parents) {
      if (!obstacle) obstacle = obstacles[parent];
    }
    if (!obstacle && !has_passed(i)) obstacle = i;
    for (const size_t child : flow.nodes[i].children) {
      if (!obstacle && IsGuard(flow.nodes[child]) && !has_passed(child)) obstacle = child;
    }
  }
  return obstacles;
}

bool MayPublish(const graph::Flow& flow, const NodeTest& has_passed) {
  if (!flow.publication) return false;
  const std::vector<std::optional<size_t>> obstacles = FindObstacles(flow, has_passed);
  return std::ranges::none_of(flow.publication->tables, [&](const graph::PublishedTable& table) {
    return obstacles[table.from.node].has_value();
  });
}

}  // namespace weir::plan
