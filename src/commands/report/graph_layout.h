#pragma once

#include <cstddef>
#include <vector>

namespace weir::commands {

// `y` is in the heights of a node with its margin, and is that of the middle.
struct GraphPlace {
  size_t column = 0;
  double y = 0;
};

// A graph in columns, from left to right.
struct GraphLayout {
  std::vector<GraphPlace> nodes;
  // Each has a place in every column from its parent's to its child's, so it runs behind no node.
  std::vector<std::vector<GraphPlace>> wires;
  size_t columns = 0;
  double height = 0;
};

// Each node comes after its `parents`.
GraphLayout LayOutGraph(const std::vector<std::vector<size_t>>& parents);

}  // namespace weir::commands
