#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "base/cancellation.h"
#include "cli/commands.h"
#include "cli/row_printer.h"
#include "cli/run_printer.h"
#include "cli/shared_options.h"
#include "cli/table_commands.h"
#include "commands/refresh.h"

namespace weir::cli {
namespace {

using Json = nlohmann::ordered_json;

struct ExtractArguments {
  bool json = false;
  graph::FlowOptions flow;
  bool no_wait = false;
};

struct RefreshArguments : ExtractArguments {
  bool full = false;
  std::vector<std::string> full_tables;
  bool accept_drift = false;
};

struct RollbackArguments : ExtractArguments {
  std::optional<int64_t> generation;
  bool list = false;
  std::string node;
};

void AddExtractArguments(Subcommand& command, ExtractArguments& arguments) {
  AddJson(command, arguments.json);
  AddFlowArgument(command, arguments.flow);
  command.Find("--flow").Help("The extract's file (default: extract.toml)").ValueName("FILE.toml");
  AddNoWait(command, arguments.no_wait);
}

int RefreshCommand(const RefreshArguments& arguments) {
  return ReportRun(arguments.json, true, [&](exec::Progress& progress) {
    return commands::Refresh({arguments.flow, arguments.full, arguments.full_tables,
                              arguments.accept_drift, WaitNoticeFor(arguments.no_wait)},
                             progress);
  });
}

void PrintGenerations(const RollbackArguments& arguments,
                      const commands::Generations& generations) {
  Json json = {{"path", generations.path}, {"generations", Json::array()}};
  Rows table{.columns = {{"generation", "BIGINT"}, {"refreshed"}, {"rows", "BIGINT"}, {"state"}}};
  const auto add = [&](const protocol::Manifest& manifest, const char* state) {
    uint64_t rows = 0;
    for (const protocol::LoadedTable& loaded : manifest.tables) rows += loaded.rows;
    json["generations"].push_back({{"generation", manifest.generation},
                                   {"refreshed", manifest.published_at},
                                   {"rows", rows},
                                   {"state", state}});
    table.rows.push_back(
        {std::to_string(manifest.generation), manifest.published_at, std::to_string(rows), state});
  };
  if (generations.published) add(*generations.published, "published");
  for (const protocol::Manifest& manifest : generations.kept) add(manifest, "kept");
  PrintJsonOrTable(arguments.json, json, table);
}

int RollbackCommand(const RollbackArguments& arguments) {
  CatchInterrupts();
  if (!arguments.node.empty()) {
    return RollBackTable(arguments.flow, {arguments.node, arguments.generation, arguments.list,
                                          arguments.json, arguments.no_wait});
  }
  const commands::Generations generations =
      arguments.list ? commands::ListGenerations(arguments.flow)
                     : commands::RollBack(arguments.flow, arguments.generation,
                                          WaitNoticeFor(arguments.no_wait));
  if (arguments.list || arguments.json) {
    PrintGenerations(arguments, generations);
  } else {
    const protocol::Manifest& now = generations.published.value();
    Terminal::Out().Write(fmt::format("{} is generation {} again, refreshed at {}\n",
                                      Printable(generations.path), now.generation,
                                      now.published_at));
  }
  return 0;
}

}  // namespace

void AddRefreshCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("refresh", "Load an extract's tables, check them and publish");
  auto& arguments = command.Runs<RefreshArguments>(RefreshCommand);
  AddExtractArguments(command, arguments);
  command.Flag("--full", arguments.full,
               "Load incremental tables whole, and drop the rows that they kept");
  command.Option("--full-table", arguments.full_tables, "The same for these tables alone")
      .CommaSeparated();
  command.Flag("--accept-drift", arguments.accept_drift,
               "Publish changed columns though on_drift is fail, or kept rows lose one");
}

void AddRollbackCommand(ArgumentParser& parser) {
  Subcommand& command =
      parser.Add("rollback", "Go back to an extract's earlier file, or a table's earlier state");
  auto& arguments = command.Runs<RollbackArguments>(RollbackCommand);
  AddExtractArguments(command, arguments);
  command.Find("--flow")
      .Help("The extract's file, or with --node the flow (default: here)")
      .ValueName("FILE");
  command.Option("--node", arguments.node, "The node whose accumulated table goes back")
      .ValueName("NODE");
  const CommandOption to = command
                               .Option("--to", arguments.generation,
                                       "This generation or state (default: the one before)")
                               .ValueName("N");
  to.Excludes(command.Flag("--list", arguments.list, "Only list the generations or states"));
}

}  // namespace weir::cli
