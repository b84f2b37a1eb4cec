#include "commands/flow_session.h"

#include <fmt/core.h>

#include "exec/parsed_facts.h"
#include "graph/graph.h"
#include "load/load_flow.h"

namespace weir {
namespace {

ServiceOptions ServicesFor(const SessionOptions& options, const Problems& problems) {
  // A run that is going to be refused neither waits nor leaves a trace.
  const bool is_refused =
      options.access == Store::Access::kWrite && problems.HasErrors() && !options.despite_errors;
  return {options.access, !is_refused, options.memory_limit, options.on_wait, options.pool};
}

FactsLookup FactsFrom(RunServices& services) {
  return [&services](const std::vector<std::string>& sql) {
    const auto parse = [&](const ParseJob& job) { return services.worker().Call(job).body; };
    return LookUpFacts(sql, &services.store(), services.pool(), parse);
  };
}

}  // namespace

FlowSession::FlowSession(const SessionOptions& options, Problems&& problems)
    : flow(LoadFlow(options.flow, problems)),
      services(flow, ServicesFor(options, problems)),
      checked(flow, std::move(problems), FactsFrom(services)) {}

void RequireFlow(const Flow& flow) {
  if (!flow.extract) return;
  throw Error::Refused(fmt::format("{} is an extract, not a flow", flow.file.name),
                       "run it with 'weir refresh', and read its file with 'weir query --db'");
}

size_t RequireNode(const Flow& flow, const std::string& id) {
  Problems problems;
  const std::optional<size_t> node = NodeIndex(flow).FindNode(Value::Text(id), problems);
  if (!node) throw Error::NotFound(problems.all()[0].message, problems.all()[0].hint);
  return *node;
}

OutputRef RequireOutput(const CheckedFlow& checked, const std::string& node,
                        const std::string& output) {
  Problems problems;
  const std::optional<OutputRef> found =
      NodeIndex(checked.flow())
          .FindOutput(Value::Text(output.empty() ? node : node + "." + output), problems);
  if (found && !problems.HasErrors()) return *found;
  checked.RequireValid();
  if (problems.all().empty()) throw Error::NotFound(fmt::format("'{}' has no output", node));
  throw Error::NotFound(problems.all()[0].message, problems.all()[0].hint);
}

}  // namespace weir
