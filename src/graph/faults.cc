#include "graph/faults.h"

#include <algorithm>

namespace weir::graph {

bool HasError(const std::vector<Diagnostic>& problems) {
  return std::ranges::count(problems, Severity::kError, &Diagnostic::severity) > 0;
}

Faults::Faults(const Flow& flow, const Problems& problems)
    : usable_(flow.nodes.size(), !problems.HasErrors()) {
  if (problems.all().empty()) return;
  std::map<std::string_view, std::vector<const Node*>> users;
  for (const Node& node : flow.nodes) {
    // A table of an extract has a definition even when its file cannot be read.
    if (node.definition != nullptr && node.definition->file != nullptr)
      users[node.definition->file->name].push_back(&node);
  }
  Problems nobodys;
  for (const Diagnostic& problem : problems.all()) {
    if (!problem.node.empty()) {
      by_id_[problem.node].push_back(problem);
    } else if (users.contains(problem.file)) {
      for (const Node* node : users[problem.file]) by_id_[node->id].push_back(problem);
    } else {
      nobodys.Add(problem);
    }
  }
  of_flow_ = nobodys.Sorted();
  if (nobodys.HasErrors() || !problems.HasErrors()) return;
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    const Node& node = flow.nodes[i];
    usable_[i] = node.definition != nullptr && node.unconnected.empty() &&
                 node.code.queries.size() == node.definition->blocks.size() &&
                 (node.definition->plain ||
                  node.code.bindings.size() == node.definition->parameters.size()) &&
                 !HasError(Of(node.id));
  }
}

std::vector<Diagnostic> Faults::Of(const std::string& id) const {
  Problems found;
  const auto add = [&](auto entry) {
    for (const Diagnostic& problem : entry->second) found.Add(problem);
  };
  const std::string inside = id + "/";
  for (size_t end = inside.find('/'); end != std::string::npos; end = inside.find('/', end + 1)) {
    if (const auto entry = by_id_.find(id.substr(0, end)); entry != by_id_.end()) add(entry);
  }
  for (auto entry = by_id_.lower_bound(inside);
       entry != by_id_.end() && entry->first.starts_with(inside); ++entry) {
    add(entry);
  }
  return found.Sorted();
}

}  // namespace weir::graph
