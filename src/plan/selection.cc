#include "plan/selection.h"

#include "base/text.h"
#include "graph/graph.h"

namespace weir::plan {

Selection Select(const graph::Flow& flow, const std::vector<std::string>& selectors) {
  const size_t size = flow.nodes.size();
  Selection selection{std::vector<bool>(size), std::vector<bool>(size, selectors.empty())};
  if (selectors.empty()) return selection;

  const graph::NodeIndex index(flow);
  Problems problems;
  for (const std::string& selector : selectors) {
    std::string_view id = Trim(selector);
    const bool with_descendants = id.ends_with('+');
    if (with_descendants) id.remove_suffix(1);
    if (id.starts_with('+')) id.remove_prefix(1);  // Ancestors come anyway.
    if (index.FindInstance(id) != nullptr) {
      for (size_t i = 0; i < size; ++i) {
        if (!flow.nodes[i].id.starts_with(std::string(id) + "/")) continue;
        selection.named[i] = true;
        if (with_descendants) selection.included[i] = true;
      }
    } else if (const std::optional<size_t> node =
                   index.FindNode(Value::Text(std::string(id)), problems)) {
      selection.named[*node] = true;
      if (with_descendants) selection.included[*node] = true;
    }
  }
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
  graph::MarkDescendants(flow, selection.included);
  for (size_t i = 0; i < size; ++i)
    selection.included[i] = selection.included[i] || selection.named[i];
  graph::MarkAncestors(flow, selection.included);
  return selection;
}

}  // namespace weir::plan
