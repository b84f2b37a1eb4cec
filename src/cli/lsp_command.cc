#include "cli/commands.h"
#include "cli/shared_options.h"

namespace weir::cli {
namespace {

struct LspArguments {
  std::string environment = graph::FlowOptions().environment;
};

}  // namespace

void AddLspCommand(ArgumentParser& parser) {
  Subcommand& command = parser.Add("lsp", "Be a code editor's language server");
  auto& arguments = command.Runs<LspArguments>(
      [&parser](const LspArguments& given) { return parser.external().lsp(given.environment); });
  AddEnvironment(command, arguments.environment);
  command.IgnoredFlag("--stdio", "Talk on standard input and output (the default)");
}

}  // namespace weir::cli
