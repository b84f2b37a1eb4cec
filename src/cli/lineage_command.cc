#include <algorithm>
#include <nlohmann/json.hpp>

#include "base/json_text.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/column_lineage.h"

namespace weir::cli {
namespace {

struct LineageArguments {
  graph::FlowOptions flow;
  bool json = false;
  std::string column;
};

using Json = nlohmann::ordered_json;

void PrintSection(const char* title, const std::vector<std::string>& lines) {
  const Terminal& out = Terminal::Out();
  if (lines.empty()) return;
  out.Write("\n" + out.Paint(Style::kBold, title) + "\n");
  for (const std::string& line : lines) out.Write("  " + Printable(line) + "\n");
}

void PrintLineage(const Json& lineage) {
  const auto list = [&](const char* key) {
    return lineage.at(key).get<std::vector<std::string>>();
  };
  const std::string column = lineage.at("column");
  std::vector<std::string> sources = list("sources");
  const bool is_source = std::erase(sources, column) > 0;
  const bool is_constant = !is_source && sources.empty() && lineage.at("unknown").empty();
  const std::vector<std::string> filters = list("only_filters");
  std::vector<std::string> computed = list("affects");
  std::erase_if(computed, [&](const std::string& name) { return Contains(filters, name); });
  std::vector<std::string> unknown;
  for (const std::string& name : list("unknown"))
    unknown.push_back(name + ": " + lineage.at("reasons").at(name).get<std::string>());

  Terminal::Out().Write(Terminal::Out().Paint(Style::kCyan, Printable(column)) +
                        (is_source     ? " is a source column\n"
                         : is_constant ? " is computed from no source column\n"
                                       : "\n"));
  PrintSection("Computed from", sources);
  PrintSection("Filtered, joined, grouped or ordered by", list("filtered_by"));
  PrintSection("Goes into", computed);
  PrintSection("Only filters, joins, groups or orders", filters);
  PrintSection("Unknown", unknown);
}

int LineageCommand(const LineageArguments& arguments) {
  const Json lineage = commands::ColumnLineage(arguments.flow, arguments.column);
  if (arguments.json) {
    Terminal::Out().Write(Dump(lineage) + "\n");
  } else {
    PrintLineage(lineage);
  }
  return 0;
}

}  // namespace

void AddLineageCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("lineage", "Say what a column comes from, and affects");
  auto& arguments = command.Runs<LineageArguments>(LineageCommand);
  AddFlowOptions(command, arguments.flow);
  AddJson(command, arguments.json);
  command.Option("COLUMN", arguments.column, "NODE.COLUMN or NODE.OUTPUT.COLUMN").Required();
  command.CompleteWithNodes();
}

}  // namespace weir::cli
