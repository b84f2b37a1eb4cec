#pragma once

#include <string>
#include <vector>

#include "graph/flow.h"
#include "plan/gate.h"

namespace weir::plan {

// By node index.
struct Selection {
  std::vector<bool> named;
  std::vector<bool> included;
  // Not excluded themselves, but they need a node that is, or may leave only past such a guard.
  std::vector<bool> stranded;
};

// The nodes that the selectors name. Each is an id, in which `*` is any text, `tag:NAME`, or the
// path of a file or a folder. A `+` before it adds their ancestors, and one after it their
// descendants. Throws on one that names nothing.
std::vector<bool> MatchNodes(const graph::Flow& flow, const std::vector<std::string>& selectors);

// What a run includes: the selected nodes, which are all without a selector, with their ancestors,
// their guards that `can_run`, and the other sheets of their workbooks.
Selection Select(const graph::Flow& flow, const std::vector<std::string>& select,
                 const std::vector<std::string>& exclude, const NodeTest& can_run);

}  // namespace weir::plan
