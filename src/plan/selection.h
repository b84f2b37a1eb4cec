#pragma once

#include <string>
#include <vector>

#include "graph/flow.h"

namespace weir::plan {

// By node index.
struct Selection {
  std::vector<bool> named;
  std::vector<bool> included;
};

// Each selector is `node`, which brings its ancestors, or `node+`, which adds its descendants and
// theirs. No selector means the whole flow. Throws on an unknown name.
Selection Select(const graph::Flow& flow, const std::vector<std::string>& selectors);

}  // namespace weir::plan
