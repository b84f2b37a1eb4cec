#include "editor/edits/layout.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/diagnostic.h"
#include "base/text.h"

namespace weir::editor {

using Json = nlohmann::json;

Layout ReadLayout(const std::optional<std::string>& text) {
  Layout layout;
  try {
    const Json json = Json::parse(text.value_or("{}"));
    if (json.value("format", 1) > 1)
      throw Error::Refused("a later Weir wrote layout.json", "upgrade Weir");
    for (const auto& [file, nodes] : json.at("files").items()) {
      for (const auto& [id, point] : nodes.items()) layout[file][id] = {point.at(0), point.at(1)};
    }
  } catch (const Json::exception&) {
    // The nodes that it does not place are laid out anew.
  }
  return layout;
}

std::string WriteLayout(const Layout& layout) {
  std::vector<std::string> files;
  for (const auto& [file, nodes] : layout) {
    std::vector<std::string> lines;
    for (const auto& [id, point] : nodes) {
      lines.push_back(
          fmt::format("\n      {}: [{:.0f}, {:.0f}]", Json(id).dump(), point.x, point.y));
    }
    if (lines.empty()) continue;
    files.push_back(fmt::format("\n    {}: {{{}\n    }}", Json(file).dump(), Join(lines, ",")));
  }
  return fmt::format("{{\n  \"format\": 1,\n  \"files\": {{{}\n  }}\n}}\n", Join(files, ","));
}

}  // namespace weir::editor
