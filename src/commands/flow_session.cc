#include "commands/flow_session.h"

#include <fmt/core.h>

#include "exec/sql_facts_cache.h"
#include "graph/graph.h"
#include "load/load_flow.h"

namespace weir::commands {
namespace {

exec::ServiceOptions ServicesFor(const SessionOptions& options, const Problems& problems) {
  // A run that is going to be refused neither waits nor leaves a trace.
  const bool is_refused = options.access == store::Store::Access::kWrite && problems.HasErrors() &&
                          !options.despite_errors;
  return {options.access, !is_refused, options.memory_limit, options.on_wait, options.pool};
}

plan::FactsLookup FactsFrom(exec::RunServices& services) {
  return [&services](const std::vector<std::string>& sql) {
    const auto parse = [&](const protocol::ParseJob& job) {
      return services.worker().Call(job).body;
    };
    return exec::LookUpFacts(sql, &services.store(), services.pool(), parse);
  };
}

}  // namespace

FlowSession::FlowSession(const SessionOptions& options, Problems&& problems)
    : flow(load::LoadFlow(options.flow, problems)),
      services(flow, ServicesFor(options, problems)),
      checked(flow, std::move(problems), FactsFrom(services)) {}

void RequireFlow(const graph::Flow& flow) {
  if (!flow.extract) return;
  throw Error::Refused(fmt::format("{} is an extract, not a flow", flow.file.name),
                       "run it with 'weir refresh', and read its file with 'weir query --db'");
}

size_t RequireNode(const graph::Flow& flow, const std::string& id) {
  Problems problems;
  const std::optional<size_t> node = graph::NodeIndex(flow).FindNode(Value::Text(id), problems);
  if (!node) throw Error::NotFound(problems.all()[0].message, problems.all()[0].hint);
  return *node;
}

graph::OutputRef RequireOutput(const plan::CheckedFlow& checked, const std::string& node,
                               const std::string& output) {
  Problems problems;
  const std::optional<graph::OutputRef> found =
      graph::NodeIndex(checked.flow())
          .FindOutput(Value::Text(output.empty() ? node : node + "." + output), problems);
  if (found && !problems.HasErrors()) return *found;
  checked.RequireValid();
  if (problems.all().empty()) throw Error::NotFound(fmt::format("'{}' has no output", node));
  throw Error::NotFound(problems.all()[0].message, problems.all()[0].hint);
}

}  // namespace weir::commands
