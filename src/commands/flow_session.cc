#include "commands/flow_session.h"

#include <fmt/core.h>

#include "exec/macro_check.h"
#include "graph/graph.h"
#include "load/load_flow.h"

namespace weir::commands {
namespace {

// A run that is going to be refused neither waits nor leaves a trace.
exec::Backend& WithStore(exec::Backend& backend, const graph::Flow& flow, const Problems& problems,
                         bool despite_errors) {
  const bool is_refused = backend.options().access == store::Store::Access::kWrite &&
                          problems.HasErrors() && !despite_errors;
  backend.OpenStore(flow, !is_refused);
  return backend;
}

std::vector<sql::Facts> FactsForLoading(exec::Backend& backend, const graph::Flow& flow,
                                        const std::vector<std::string>& sql) {
  return backend.FactsOf(
      sql, [&]() -> exec::Worker& { return backend.WorkerFor(backend.SettingsFor(flow)); });
}

graph::Flow LoadWired(const graph::FlowOptions& options, exec::Backend& backend, Problems& problems,
                      bool despite_errors) {
  return load::LoadFlow(
      options, problems, [&](const graph::Flow& flow, const std::vector<std::string>& sql) {
        return FactsForLoading(WithStore(backend, flow, problems, despite_errors), flow, sql);
      });
}

}  // namespace

FlowSession::FlowSession(const SessionOptions& options, Problems&& problems)
    : backend({options.access, options.memory_limit, options.on_wait, options.pool, options.store}),
      flow(LoadWired(options.flow, backend, problems, options.despite_errors)),
      services(flow, WithStore(backend, flow, problems, options.despite_errors)),
      checked(
          flow, std::move(problems),
          [this](const std::vector<std::string>& sql) {
            return backend.FactsOf(sql, [this]() -> exec::Worker& { return services.worker(); });
          },
          [this](Problems& found) { exec::CheckMacros(services, found); }) {}

graph::Flow WiredFlows::Load(const graph::FlowOptions& options, Problems& problems) {
  return LoadWired(options, backend_, problems, true);
}

graph::Flow WiredFlows::Load(const graph::FlowOptions& options) {
  Problems unused;
  return Load(options, unused);
}

std::vector<sql::Facts> WiredFlows::FactsOf(const graph::Flow& flow,
                                            const std::vector<std::string>& sql) {
  backend_.OpenStore(flow, true);
  return FactsForLoading(backend_, flow, sql);
}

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
