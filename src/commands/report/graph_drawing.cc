#include "commands/report/graph_drawing.h"

#include <fmt/core.h>

#include "base/text.h"
#include "commands/markup.h"
#include "commands/report/graph_layout.h"

namespace weir::commands {
namespace {

constexpr double kNodeWidth = 168;
constexpr double kNodeHeight = 50;
constexpr double kColumnWidth = 216;
constexpr double kRowHeight = 68;
constexpr size_t kLongestId = 18;
// A wider graph shrinks to this share of its size, and then scrolls.
constexpr double kSmallestScale = 0.7;

double LeftOf(const GraphPlace& place) {
  return static_cast<double>(place.column) * kColumnWidth + 1;
}

std::string DrawWire(const std::vector<GraphPlace>& places) {
  std::string path =
      fmt::format("M{:.0f} {:.0f}", LeftOf(places[0]) + kNodeWidth, places[0].y * kRowHeight);
  for (size_t i = 1; i < places.size(); ++i) {
    const double x = LeftOf(places[i]);
    path += fmt::format("C{0:.0f} {1:.0f} {0:.0f} {3:.0f} {2:.0f} {3:.0f}",
                        x - (kColumnWidth - kNodeWidth) / 2, places[i - 1].y * kRowHeight, x,
                        places[i].y * kRowHeight);
    if (i + 1 < places.size()) path += fmt::format("h{:.0f}", kNodeWidth);
  }
  return fmt::format("<path d=\"{}\"/>\n", path);
}

std::string DrawNode(const ReportedNode& node, const GraphPlace& place) {
  const std::string id =
      node.id.size() > kLongestId ? "…" + node.id.substr(node.id.size() - kLongestId + 1) : node.id;
  std::string detail = NameOf(node.status);
  if (!node.outputs.empty() && node.outputs[0].count && node.status != ReportedStatus::kFailed)
    detail += " · " + Counted(static_cast<uint64_t>(*node.outputs[0].count), "row");
  return fmt::format(
      R"svg(<a href="#node-{0}" class="{1}" transform="translate({2:.0f} {3:.0f})"><title>{0}</title>)svg"
      R"(<rect width="{4}" height="{5}" rx="8"/><text x="12" y="21">{6}</text>)"
      R"(<circle cx="15.5" cy="35" r="3.5"/><text x="24" y="39" class="detail">{7}</text></a>)"
      "\n",
      EscapeMarkup(node.id), NameOf(node.status), LeftOf(place),
      place.y * kRowHeight - kNodeHeight / 2, kNodeWidth, kNodeHeight, EscapeMarkup(id), detail);
}

}  // namespace

std::string DrawGraph(const std::vector<ReportedNode>& nodes) {
  std::vector<std::vector<size_t>> parents;
  for (const ReportedNode& node : nodes) parents.push_back(node.parents);
  const GraphLayout layout = LayOutGraph(parents);
  const double width = LeftOf({layout.columns}) - (kColumnWidth - kNodeWidth) + 1;
  std::string svg = fmt::format(
      "<svg viewBox=\"0 0 {0:.0f} {1:.0f}\" style=\"max-width: {0:.0f}px; min-width: "
      "{2:.0f}px\">\n",
      width, layout.height * kRowHeight, width * kSmallestScale);
  for (const std::vector<GraphPlace>& wire : layout.wires) svg += DrawWire(wire);
  for (size_t i = 0; i < nodes.size(); ++i) svg += DrawNode(nodes[i], layout.nodes[i]);
  return svg + "</svg>\n";
}

}  // namespace weir::commands
