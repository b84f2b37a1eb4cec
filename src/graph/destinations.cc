#include "graph/destinations.h"

#include <fmt/core.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "lang/copy_options.h"

namespace weir::graph {
namespace {

std::string SheetOf(const Node& node) {
  return lang::ReadSheetOptions(node.code.exported.value().options.text()).name;
}

// False after reporting two that would write the same sheet.
bool HaveOwnSheets(const Flow& flow, const std::vector<size_t>& sheets, Problems& problems) {
  std::map<std::string, const Node*> writers;
  for (const size_t index : sheets) {
    const Node& node = flow.nodes[index];
    const auto [first, is_new] = writers.try_emplace(Lower(SheetOf(node)), &node);
    if (is_new) continue;
    problems.Blame(node.id);
    problems.AddError(
        "duplicate-destination", node.arguments.location,
        fmt::format("'{}' and '{}' write to the same destination, {}", first->second->id, node.id,
                    node.code.exported.value().destination),
        fmt::format("both name the sheet '{}'; give each a sheet of its own", SheetOf(node)));
  }
  return writers.size() == sheets.size();
}

void GatherSheets(Flow& flow, Problems& problems) {
  std::map<std::string, std::vector<size_t>> workbooks;
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    const std::optional<lang::Export>& to = flow.nodes[i].code.exported;
    if (to && !to->table && lang::FormatOfCopy(to->options.text(), to->destination) == "xlsx")
      workbooks[to->destination].push_back(i);
  }
  for (const auto& [destination, sheets] : workbooks) {
    if (sheets.size() == 1) continue;
    for (const size_t sheet : sheets) flow.nodes[sheet].sheets = sheets;
    if (!HaveOwnSheets(flow, sheets, problems)) continue;
    std::vector<size_t>& parents = flow.nodes[sheets.back()].parents;
    parents.insert(parents.end(), sheets.begin(), sheets.end() - 1);
  }
}

}  // namespace

void CheckDestinations(Flow& flow, Problems& problems) {
  GatherSheets(flow, problems);
  std::map<std::string, const Node*> writers;
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    const Node& node = flow.nodes[i];
    if (!node.code.exported || node.IsEarlierSheet(i)) continue;
    // Any number of nodes may add to a table or merge into it.
    const std::optional<lang::TableExport>& table = node.code.exported->table;
    if (table && table->mode != sql::WriteMode::kReplace) continue;
    // With the slash, a file inside another node's folder sorts right after that folder.
    const std::string path = node.code.exported->destination + "/";
    const auto after = writers.lower_bound(path);
    const Node* other = nullptr;
    if (after != writers.end() && after->first.starts_with(path)) other = after->second;
    if (after != writers.begin() && path.starts_with(std::prev(after)->first)) {
      other = std::prev(after)->second;
    }
    if (other == nullptr) {
      writers.emplace(path, &node);
      continue;
    }
    problems.Blame(node.id);
    problems.AddError("duplicate-destination", node.arguments.location,
                      fmt::format("'{}' and '{}' write to the same destination, {}", other->id,
                                  node.id, node.code.exported->destination));
  }
}

}  // namespace weir::graph
