#pragma once

#include <map>
#include <optional>
#include <string>

namespace weir::editor {

struct Point {
  double x = 0;
  double y = 0;
};

// Where nodes are on a canvas: by the YAML file that lists them, and by their ids in it.
using Layout = std::map<std::string, std::map<std::string, Point>>;

// A damaged file is an empty layout. One that a later release wrote is refused.
Layout ReadLayout(const std::optional<std::string>& text);
// With a line for each node, so that Git can merge it.
std::string WriteLayout(const Layout& layout);

}  // namespace weir::editor
