#include "graph/compile_node.h"

#include <algorithm>

#include "graph/engines.h"
#include "graph/flow_macros.h"

namespace weir::graph {
namespace {

void FindDatasources(const Flow& flow, Node& node, Problems& problems) {
  node.datasources.clear();
  for (const lang::Binding& binding : node.code.bindings) {
    if (binding.type != lang::ParameterType::kDatasource) continue;
    for (lang::Query& query : node.code.queries) {
      const std::string name = lang::DatasourceTable(binding.text);
      if (std::ranges::count(query.tables, name, &lang::TableName::name) == 0)
        query.tables.push_back({name, lang::TableName::Kind::kDatasource, node.datasources.size()});
    }
    StoredTable& table = node.datasources.emplace_back(binding.name, StoredTable()).second;
    try {
      table = flow.host->FindDatasource(binding.text);
    } catch (const Error& error) {
      problems.AddError("unknown-datasource", node.Blame(binding.location), error.what(),
                        error.diagnostics().at(0).hint);
    }
  }
}

}  // namespace

void CompileNode(const Flow& flow, const lang::Variables& values, Node& node, Problems& problems) {
  if (const auto* table = std::get_if<ExtractTableNode>(&node.kind)) {
    if (table->read) node.code.reads = {*table->read};
    return;
  }
  lang::VariableResolver variables(values, problems, node.scope, &node.arguments.own);
  const auto find_root = [&](const Value& name, bool to_write) {
    const ConnectionEntry* connection = flow.connections.Use(name, to_write, problems);
    if (connection == nullptr) return std::optional<lang::Root>();
    const std::optional<sql::Endpoint>& endpoint = connection->endpoint;
    return std::optional(lang::Root{name.text, connection->root,
                                    endpoint ? std::optional(endpoint->dialect) : std::nullopt});
  };
  ChooseEngine(flow, node, variables, problems);
  node.code = lang::Compile(*node.definition, node.arguments, find_root, variables, problems);
  FindDatasources(flow, node, problems);
  node.macros = MacrosCalledBy(flow, node);
  // An export's connection may be allowed only to write.
  for (const lang::DatabaseRead& read : node.code.reads) {
    flow.connections.Use(Value::Text(read.connection, node.Blame(read.location)), false, problems);
  }
  node.computed_variables.clear();
  for (size_t i = 0; i < flow.computed_variables.size(); ++i) {
    if (variables.used().contains(flow.computed_variables[i].name)) {
      node.computed_variables.push_back(i);
    }
  }
}

}  // namespace weir::graph
