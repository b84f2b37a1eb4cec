#include "commands/report/graph_layout.h"

#include <algorithm>
#include <cstdint>
#include <limits>

namespace weir::commands {
namespace {

constexpr double kWireHeight = 0.25;
constexpr int kSweeps = 4;

// A node, or a wire where it crosses a column.
struct Vertex {
  GraphPlace place;
  double height = 1;
  std::vector<size_t> left;
  std::vector<size_t> right;
};

// Each node is after its last parent, and one without parents just before its first child.
std::vector<Vertex> PlaceInColumns(const std::vector<std::vector<size_t>>& parents) {
  std::vector<Vertex> vertices(parents.size());
  std::vector<size_t> first_child(parents.size(), SIZE_MAX);
  for (size_t node = 0; node < parents.size(); ++node) {
    size_t& column = vertices[node].place.column;
    for (const size_t parent : parents[node])
      column = std::max(column, vertices[parent].place.column + 1);
    for (const size_t parent : parents[node])
      first_child[parent] = std::min(first_child[parent], column);
  }
  for (size_t node = 0; node < parents.size(); ++node) {
    if (parents[node].empty() && first_child[node] != SIZE_MAX)
      vertices[node].place.column = first_child[node] - 1;
  }
  return vertices;
}

// Moves each vertex of a column level with its neighbours on one side, as far as there is room.
void Straighten(std::vector<size_t>& column, std::vector<size_t> Vertex::*side,
                std::vector<Vertex>& vertices) {
  for (const size_t index : column) {
    const std::vector<size_t>& neighbours = vertices[index].*side;
    double sum = 0;
    for (const size_t neighbour : neighbours) sum += vertices[neighbour].place.y;
    if (!neighbours.empty()) vertices[index].place.y = sum / static_cast<double>(neighbours.size());
  }
  std::ranges::stable_sort(column, {}, [&](size_t index) { return vertices[index].place.y; });
  double bottom = std::numeric_limits<double>::lowest();
  double pushed = 0;
  for (const size_t index : column) {
    Vertex& vertex = vertices[index];
    const double y = std::max(vertex.place.y, bottom + vertex.height / 2);
    pushed += y - vertex.place.y;
    vertex.place.y = y;
    bottom = y + vertex.height / 2;
  }
  for (const size_t index : column)
    vertices[index].place.y -= pushed / static_cast<double>(column.size());
}

}  // namespace

GraphLayout LayOutGraph(const std::vector<std::vector<size_t>>& parents) {
  std::vector<Vertex> vertices = PlaceInColumns(parents);
  std::vector<std::vector<size_t>> wires;
  for (size_t node = 0; node < parents.size(); ++node) {
    for (const size_t parent : parents[node]) {
      std::vector<size_t>& wire = wires.emplace_back(1, parent);
      for (size_t c = vertices[parent].place.column + 1; c < vertices[node].place.column; ++c) {
        wire.push_back(vertices.size());
        vertices.push_back({{c}, kWireHeight});
      }
      wire.push_back(node);
      for (size_t i = 1; i < wire.size(); ++i) {
        vertices[wire[i - 1]].right.push_back(wire[i]);
        vertices[wire[i]].left.push_back(wire[i - 1]);
      }
    }
  }
  std::vector<std::vector<size_t>> columns;
  for (size_t i = 0; i < vertices.size(); ++i) {
    columns.resize(std::max(columns.size(), vertices[i].place.column + 1));
    columns[vertices[i].place.column].push_back(i);
  }
  for (int sweep = 0; sweep <= kSweeps; ++sweep) {
    for (size_t c = columns.size(); sweep > 0 && c-- > 0;)
      Straighten(columns[c], &Vertex::right, vertices);
    for (std::vector<size_t>& column : columns) Straighten(column, &Vertex::left, vertices);
  }

  double top = std::numeric_limits<double>::max();
  for (const Vertex& vertex : vertices) top = std::min(top, vertex.place.y - vertex.height / 2);
  GraphLayout layout{.columns = columns.size()};
  for (Vertex& vertex : vertices) {
    vertex.place.y -= top;
    layout.height = std::max(layout.height, vertex.place.y + vertex.height / 2);
  }
  for (size_t node = 0; node < parents.size(); ++node) layout.nodes.push_back(vertices[node].place);
  for (const std::vector<size_t>& wire : wires) {
    std::vector<GraphPlace>& places = layout.wires.emplace_back();
    for (const size_t index : wire) places.push_back(vertices[index].place);
  }
  return layout;
}

}  // namespace weir::commands
