#include "cli/commands.h"
#include "cli/shared_options.h"
#include "cli/terminal.h"
#include "commands/compiled_sql.h"

namespace weir::cli {
namespace {

struct CompileArguments {
  graph::FlowOptions flow;
  std::string node;
};

int CompileCommand(const CompileArguments& arguments) {
  Terminal::Out().Write(commands::CompiledSql(arguments.flow, arguments.node));
  return 0;
}

}  // namespace

void AddCompileCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("compile", "Print a node's SQL and bindings");
  auto& arguments = command.Runs<CompileArguments>(CompileCommand);
  AddFlowOptions(command, arguments.flow);
  command.Option("NODE", arguments.node, "The node's id").Required();
  command.CompleteWithNodes();
}

}  // namespace weir::cli
