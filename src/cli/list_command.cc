#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/list_nodes.h"

namespace weir::cli {
namespace {

struct ListArguments {
  graph::FlowOptions flow;
  bool json = false;
  plan::RunChoices choices;
};

int ListCommand(const ListArguments& arguments) {
  const commands::NodeList list = commands::ListNodes(arguments.flow, arguments.choices);
  PrintDiagnostics(list.warnings);
  nlohmann::ordered_json nodes = nlohmann::ordered_json::array();
  for (const commands::ListedNode& node : list.nodes) {
    if (!arguments.json) PrintLine(Printable(node.id));
    nodes.push_back({{"id", node.id},
                     {"path", node.path},
                     {"description", node.description},
                     {"tags", node.tags},
                     {"parents", node.parents},
                     {"tests", node.tests}});
  }
  if (arguments.json) PrintLine(Dump(nlohmann::ordered_json{{"nodes", nodes}}));
  return 0;
}

}  // namespace

void AddListCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("ls", "List the nodes that a run would include");
  auto& arguments = command.Runs<ListArguments>(ListCommand);
  AddFlowArgument(command, arguments.flow);
  AddJson(command, arguments.json);
  AddSelection(command, arguments.choices.select, arguments.choices.exclude);
}

}  // namespace weir::cli
