#include "cli/shared_options.h"

#include "cli/terminal.h"

namespace weir::cli {
namespace {

void AddFlowNamed(const char* names, Subcommand& command, graph::FlowOptions& flow) {
  command.Option(names, flow.path, "A flow file, or a project's folder (default: here)")
      .ValueName("FLOW");
  AddEnvironment(command, flow.environment);
  command.Repeated("--param", flow.parameters, "Set a variable; may be repeated")
      .ValueName("NAME=VALUE");
}

}  // namespace

void AddFlowOptions(Subcommand& command, graph::FlowOptions& flow) {
  AddFlowNamed("-f,--flow", command, flow);
}

void AddFlowArgument(Subcommand& command, graph::FlowOptions& flow) {
  AddFlowNamed("FLOW,-f,--flow", command, flow);
}

void AddEnvironment(Subcommand& command, std::string& environment) {
  command.Option("--env", environment, "The environment (default: dev)").ValueName("NAME");
}

void AddSelection(Subcommand& command, std::vector<std::string>& select,
                  std::vector<std::string>& exclude) {
  command
      .Option(
          "--select", select,
          "Only these and their ancestors: ids, tag:NAME or paths; b+ adds the descendants of b")
      .CommaSeparated()
      .ValueName("a,b+");
  command.Option("--exclude", exclude, "Not these, nor what needs them; +b adds the ancestors of b")
      .CommaSeparated()
      .ValueName("a,+b");
}

void AddJson(Subcommand& command, bool& json) {
  command.Flag("--json", json, "Print JSON");
}

void AddLimit(Subcommand& command, std::optional<uint64_t>& limit, const char* help) {
  command.Option("--limit", limit, help).Between(0, int64_t{1} << 60).ValueName("N");
}

void AddNoWait(Subcommand& command, bool& no_wait) {
  command.Flag("--no-wait", no_wait, "Refuse, rather than wait for another run");
}

store::Store::WaitNotice WaitNoticeFor(bool no_wait) {
  return [no_wait](const std::string& holder) {
    if (no_wait) throw Error::Refused("the project is in use by " + holder);
    Terminal::Err().Write("waiting for " + holder + " to finish\n");
  };
}

}  // namespace weir::cli
