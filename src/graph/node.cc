#include "graph/node.h"

namespace weir::graph {

KindTraits Node::kind_traits() const {
  return std::visit([](const auto& own) { return own.traits(); }, kind);
}

std::string Node::Path() const {
  const bool has_own = definition != nullptr && definition->file != nullptr && !built_in;
  return has_own ? definition->file->name : data_file;
}

}  // namespace weir::graph
