#include "graph/engines.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.h"
#include "base/text.h"
#include "sql/dialect.h"

namespace weir::graph {
namespace {

// Empty when the node can run on `engine`.
std::string WhyLocal(const Node& node, const std::string& engine,
                     lang::VariableResolver& variables) {
  const lang::Definition& definition = *node.definition;
  if (node.kind_traits().code == KindTraits::Code::kOpaque) return "it is not SQL";
  if (!node.kind_traits().takes_engine) return "its kind runs only on this machine";
  if (node.partitioned) return "it is partitioned";
  if (!definition.extensions.empty()) return "it loads an extension";
  if (definition.Exports()) return "it exports";
  for (const lang::Parameter& parameter : definition.parameters) {
    if (parameter.type == lang::ParameterType::kFile) return "it reads a file";
    if (parameter.type == lang::ParameterType::kDatasource) return "it reads a datasource";
    if (parameter.type != lang::ParameterType::kConnection &&
        parameter.type != lang::ParameterType::kSecret)
      continue;
    const Value* given = node.arguments.values.Find(parameter.name);
    const Value written = given != nullptr ? *given : parameter.default_value.value_or(Value());
    const std::string connection = variables.Resolve(written).value_or(Value()).text;
    if (parameter.type == lang::ParameterType::kConnection && connection.empty())
      return "it reads a file";
    if (parameter.type == lang::ParameterType::kSecret || connection != engine)
      return "it reads another connection";
  }
  return {};
}

}  // namespace

const ConnectionEntry* UseCluster(const Flow& flow, const Value& name, Problems& problems) {
  if (name.pending) {
    problems.AddError("invalid-value", name.location,
                      "a connection must be known before the run starts");
    return nullptr;
  }
  const ConnectionEntry* connection = flow.connections.Find(name, problems);
  if (connection != nullptr && connection->working_schema.empty()) {
    problems.AddError(
        "invalid-engine", name.location,
        fmt::format("'{}' is a {} connection, and only {} ones can be an engine", name.text,
                    connection->type, Join(sql::ClusterDialectNames(), " and ")));
    return nullptr;
  }
  const bool is_allowed = connection != nullptr &&
                          flow.connections.Use(name, false, problems) != nullptr &&
                          flow.connections.Use(name, true, problems) != nullptr;
  return is_allowed ? connection : nullptr;
}

void ChooseEngine(const Flow& flow, Node& node, lang::VariableResolver& variables,
                  Problems& problems) {
  const bool is_own = !node.engine.IsNull();
  if (!is_own && flow.engine.IsNull()) return;
  // The palette's transforms are written in DuckDB's dialect.
  if (!is_own && node.built_in && !node.arguments.inputs.empty()) return;
  const std::optional<Value> name =
      is_own ? variables.Resolve(node.engine)
             : lang::VariableResolver(flow.variables, problems).Resolve(flow.engine);
  if (!name || (name->text == "local" && !name->pending)) return;
  if (const std::string reason = WhyLocal(node, name->text, variables); !reason.empty()) {
    if (!is_own) return;
    problems.AddError("invalid-engine", name->location,
                      fmt::format("'{}' cannot run on '{}', since {}", node.id, name->text, reason),
                      "leave it on this machine: its rows cross over by themselves");
  } else if (node.table) {
    if (!is_own && node.built_in) return;  // A load's rows come here in any case.
    problems.AddError("invalid-engine", node.table->location,
                      fmt::format("'{}' cannot accumulate on '{}', since an accumulated table is "
                                  "kept on this machine, in {}/",
                                  node.id, name->text, kDataFolder),
                      "give it engine: local, and write its SQL for DuckDB; or accumulate in a "
                      "local node that reads this one");
  } else if (const ConnectionEntry* connection = UseCluster(flow, *name, problems)) {
    node.kind = ClusterNode{name->text};
    node.arguments.engine = connection->endpoint.value().dialect;
  }
}

}  // namespace weir::graph
