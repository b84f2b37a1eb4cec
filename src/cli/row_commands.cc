#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/shared_options.h"
#include "commands/read_results.h"

namespace weir::cli {
namespace {

struct RowArguments {
  graph::FlowOptions flow;
  std::string format = "table";
  std::optional<uint64_t> limit;
};

struct ShowArguments : RowArguments {
  std::string output;
};

struct QueryArguments : RowArguments {
  std::string sql;
  std::string database;
};

void AddRowArguments(Subcommand& command, RowArguments& arguments) {
  AddFlowOptions(command, arguments.flow);
  command.Option("--format", arguments.format, "How to print the rows (default: table)")
      .OneOf({"table", "csv", "json"});
  AddLimit(command, arguments.limit,
           "At most this many rows (default: 50 in a table, otherwise all)");
}

int ShowCommand(const ShowArguments& arguments) {
  RowPrinter printer(arguments.format, arguments.limit);
  commands::ShowOutput(arguments.flow, arguments.output, printer.MakeReader());
  printer.Finish();
  return 0;
}

int QueryCommand(const QueryArguments& arguments) {
  RowPrinter printer(arguments.format, arguments.limit);
  if (arguments.database.empty()) {
    commands::QueryResults(arguments.flow, arguments.sql, printer.MakeReader());
  } else {
    commands::QueryDatabase(arguments.database, arguments.sql, printer.MakeReader());
  }
  printer.Finish();
  return 0;
}

}  // namespace

void AddShowCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("show", "Print a node's last good result");
  auto& arguments = command.Runs<ShowArguments>(ShowCommand);
  command.Option("NODE", arguments.output, "NODE or NODE.OUTPUT").Required();
  AddRowArguments(command, arguments);
  command.CompleteWithNodes();
}

void AddQueryCommand(ArgumentParser& parser) {
  Subcommand& command =
      parser.Add("query", "Run one read-only query over results, or over a DuckDB file");
  auto& arguments = command.Runs<QueryArguments>(QueryCommand);
  command.Option("SQL", arguments.sql, "A query in which node ids are tables").Required();
  command.Option("--db", arguments.database, "Query this DuckDB file instead").ValueName("FILE");
  AddRowArguments(command, arguments);
}

}  // namespace weir::cli
