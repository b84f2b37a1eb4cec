#include <nlohmann/json.hpp>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/connections.h"

namespace weir::cli {
namespace {

using Json = nlohmann::ordered_json;

struct ConnectionsArguments {
  graph::FlowOptions flow;
  bool json = false;
  std::vector<std::string> path;  // A connection, a schema and a table.
  bool test = true;
};

void PrintCatalog(const ConnectionsArguments& arguments) {
  const size_t depth = arguments.path.size();
  Json entries = Json::array();
  Rows table{.columns = {{depth == 1 ? "schema" : depth == 2 ? "table" : "column"}}};
  if (depth == 3) table.columns.insert(table.columns.end(), {{"source type"}, {"type"}});
  for (const protocol::LoadedColumn& entry :
       commands::BrowseConnection(arguments.flow, arguments.path).entries) {
    entries.push_back({{"name", entry.name}});
    table.rows.push_back({entry.name, entry.source_type, entry.type});
    table.rows.back().resize(table.columns.size());
    if (depth == 3)
      entries.back().update({{"source_type", entry.source_type}, {"type", entry.type}});
  }
  PrintJsonOrTable(arguments.json, {{"entries", entries}}, table);
}

int ConnectionsCommand(const ConnectionsArguments& arguments) {
  if (!arguments.path.empty()) {
    PrintCatalog(arguments);
    return 0;
  }
  Json entries = Json::array();
  Rows table{.columns = {{"connection"}, {"type"}, {"address"}, {"may"}, {"status"}}};
  std::vector<Diagnostic> problems;
  for (commands::ConnectionInfo& info : commands::ListConnections(arguments.flow, arguments.test)) {
    const char* status = !info.problems.empty() ? "failed" : arguments.test ? "ok" : "untested";
    entries.push_back({{"name", info.name},
                       {"type", info.type},
                       {"address", info.address},
                       {"capabilities", info.capabilities},
                       {"status", status}});
    if (!info.problems.empty()) entries.back()["error"] = info.problems[0].message;
    table.rows.push_back(
        {info.name, info.type, info.address, Join(info.capabilities, ", "), status});
    for (Diagnostic& problem : info.problems) {
      problem.message = info.name + ": " + problem.message;
      problems.push_back(std::move(problem));
    }
  }
  PrintJsonOrTable(arguments.json, {{"connections", entries}}, table);
  Terminal::Out().Flush();
  PrintDiagnostics(problems);
  return problems.empty() ? 0 : static_cast<int>(Error::Kind::kFailed);
}

}  // namespace

void AddConnectionsCommand(ArgumentParser& parser) {
  Subcommand& command =
      parser.Add("connections", "List and test the connections, or look into one");
  auto& arguments = command.Runs<ConnectionsArguments>(ConnectionsCommand);
  AddFlowOptions(command, arguments.flow);
  AddJson(command, arguments.json);
  command
      .Option("PATH", arguments.path,
              "A database's schemas, a schema's tables or a table's columns")
      .AtMost(3)
      .ValueName("NAME [SCHEMA [TABLE]]");
  command.Flag("--test,!--no-test", arguments.test, "Connect to each (the default)");
}

}  // namespace weir::cli
