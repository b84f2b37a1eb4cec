#include "graph/node.h"

namespace weir::graph {

KindTraits Node::kind_traits() const {
  return std::visit([](const auto& own) { return own.traits(); }, kind);
}

}  // namespace weir::graph
