#include "cli/table_commands.h"

#include <fmt/core.h>

#include "base/cancellation.h"
#include "base/clock.h"
#include "base/enum_names.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/shared_options.h"
#include "commands/tables.h"
#include "load/load_flow.h"

namespace weir::cli {
namespace {

using Json = nlohmann::ordered_json;

struct TablesArguments {
  graph::FlowOptions flow;
  bool json = false;
  bool no_wait = false;
  std::string drop;
  std::string move;
  std::string to;
  std::string copy_from;
  std::vector<std::string> nodes;
};

Json ToJson(const commands::TableSummary& table) {
  Json json = {{"flow", table.flow},
               {"node", table.node},
               {"mode", NameIn(kTableModes, table.mode)},
               {"orphan", table.is_orphan},
               {"states", Json::array()}};
  for (const commands::StateSummary& state : table.states) {
    json["states"].push_back({{"state", state.number},
                              {"current", state.is_current},
                              {"time", UtcText(state.time)},
                              {"cause", state.cause},
                              {"rows", state.rows},
                              {"added", state.changes.added},
                              {"changed", state.changes.changed},
                              {"closed", state.changes.closed},
                              {"removed", state.changes.removed}});
  }
  return json;
}

std::string Describe(const commands::StateSummary& state) {
  return state.cause.starts_with("copy") ? state.cause : state.cause + ": " + state.changes.Text();
}

void PrintStates(const commands::TableSummary& table, bool as_json) {
  Rows rows{.columns = {{"state", "BIGINT"}, {"made"}, {"rows", "BIGINT"}, {"by"}, {"now"}}};
  for (const commands::StateSummary& state : table.states) {
    rows.rows.push_back({std::to_string(state.number), UtcText(state.time),
                         std::to_string(state.rows), Describe(state),
                         state.is_current ? "current" : "kept"});
  }
  PrintJsonOrTable(as_json, ToJson(table), rows);
}

void PrintTables(const TablesArguments& arguments) {
  const std::string flow = load::FindFlowFile(arguments.flow.path).name;
  Json json = {{"tables", Json::array()}};
  Rows rows{.columns = {{"node"}, {"mode"}, {"rows", "BIGINT"}, {"changed"}, {"by"}}};
  for (const commands::TableSummary& table : commands::ListTables(arguments.flow)) {
    json["tables"].push_back(ToJson(table));
    Row& row = rows.rows.emplace_back(Row{(table.flow == flow ? "" : table.flow + ":") +
                                              table.node + (table.is_orphan ? " (no node)" : ""),
                                          std::string(NameIn(kTableModes, table.mode)), "", "",
                                          "it has not run yet"});
    for (const commands::StateSummary& state : table.states) {
      if (state.is_current)
        row = {row[0], row[1], std::to_string(state.rows), UtcText(state.time), Describe(state)};
    }
  }
  PrintJsonOrTable(arguments.json, json, rows);
}

int TablesCommand(const TablesArguments& arguments) {
  const store::Store::WaitNotice on_wait = WaitNoticeFor(arguments.no_wait);
  if (!arguments.drop.empty()) commands::DropTable(arguments.flow, arguments.drop, on_wait);
  if (!arguments.move.empty())
    commands::MoveTable(arguments.flow, arguments.move, arguments.to, on_wait);
  if (!arguments.copy_from.empty())
    commands::CopyTables(arguments.flow, arguments.copy_from, arguments.nodes, on_wait);
  PrintTables(arguments);
  return 0;
}

}  // namespace

int RollBackTable(const graph::FlowOptions& flow, const TableRollback& arguments) {
  if (arguments.only_lists) {
    std::vector<std::string> names;
    for (const commands::TableSummary& table : commands::ListTables(flow)) {
      if (names.emplace_back(table.node) != arguments.node) continue;
      PrintStates(table, arguments.json);
      return 0;
    }
    throw Error::NotFound(fmt::format("'{}' has no accumulated table", arguments.node),
                          Suggest(arguments.node, names));
  }
  const commands::TableSummary table = commands::RollBackTable(
      flow, arguments.node, arguments.state, WaitNoticeFor(arguments.no_wait));
  if (arguments.json) PrintStates(table, true);
  for (const commands::StateSummary& state : table.states) {
    if (!state.is_current || arguments.json) continue;
    PrintLine(fmt::format("{} is in state {} again, with {}, as of {}", table.node, state.number,
                          Counted(static_cast<uint64_t>(state.rows), "row"), UtcText(state.time)));
  }
  return 0;
}

void AddTablesCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("tables", "List, copy, move or drop accumulated tables");
  auto& arguments = command.Runs<TablesArguments>(TablesCommand);
  AddFlowArgument(command, arguments.flow);
  AddJson(command, arguments.json);
  const CommandOption drop =
      command.Option("--drop", arguments.drop, "Delete the table of a node that is gone")
          .ValueName("OLD");
  const CommandOption move =
      command.Option("--move", arguments.move, "Give such a table to another node")
          .ValueName("OLD")
          .Excludes(drop);
  move.Needs(
      command.Option("--to", arguments.to, "The node that gets it").ValueName("NODE").Needs(move));
  const CommandOption copy = command
                                 .Option("--copy-from", arguments.copy_from,
                                         "Make the tables copies of that environment's")
                                 .ValueName("ENV")
                                 .Excludes(drop)
                                 .Excludes(move);
  command.Option("--select", arguments.nodes, "Copy only these")
      .CommaSeparated()
      .ValueName("a,b")
      .Needs(copy);
  AddNoWait(command, arguments.no_wait);
}

}  // namespace weir::cli
