#include <fmt/core.h>

#include <array>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/flow_status.h"

namespace weir::cli {
namespace {

struct StatusArguments {
  graph::FlowOptions flow;
  bool json = false;
};

int StatusCommand(const StatusArguments& arguments) {
  constexpr std::array kNames = {"valid", "stale", "new"};
  constexpr std::array kStyles = {Style::kGreen, Style::kYellow, Style::kCyan};
  std::vector<std::string> objects;
  const commands::FlowFreshness status = commands::FlowStatus(arguments.flow);
  for (const commands::Freshness& node : status.nodes) {
    const auto state = static_cast<size_t>(node.state);
    if (arguments.json) {
      objects.push_back(fmt::format(R"({{"id":{},"status":"{}","reason":{}}})", JsonString(node.id),
                                    kNames.at(state), JsonString(node.reason)));
    } else {
      const bool stale = node.state == commands::Freshness::State::kStale;
      PrintLine(Terminal::Out().Paint(kStyles.at(state), PadRight(kNames.at(state), 7)) +
                (stale ? PadRight(node.id, 16) + " " + Printable(node.reason) : node.id));
    }
  }
  std::vector<std::string> undelivered;
  for (const std::string& destination : status.undelivered)
    undelivered.push_back(arguments.json ? JsonString(destination) : Printable(destination));
  if (arguments.json) {
    PrintLine(fmt::format(
        R"({{"nodes":[{}]{}}})", Join(objects, ","),
        undelivered.empty() ? "" : R"(,"undelivered":[)" + Join(undelivered, ",") + "]"));
  } else if (!undelivered.empty()) {
    PrintLine("still to deliver, by the next run: " + Join(undelivered, ", "));
  }
  return 0;
}

}  // namespace

void AddStatusCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("status", "Say which nodes are valid, stale or new");
  auto& arguments = command.Runs<StatusArguments>(StatusCommand);
  AddFlowArgument(command, arguments.flow);
  AddJson(command, arguments.json);
}

}  // namespace weir::cli
