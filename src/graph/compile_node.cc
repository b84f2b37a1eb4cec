#include "graph/compile_node.h"

#include <algorithm>

#include "graph/engines.h"

namespace weir {
namespace {

void FindDatasources(const Flow& flow, Node& node, Problems& problems) {
  node.datasources.clear();
  for (const Binding& binding : node.code.bindings) {
    if (binding.type != ParameterType::kDatasource) continue;
    for (Query& query : node.code.queries) {
      const std::string name = DatasourceTable(binding.text);
      if (std::ranges::count(query.tables, name, &TableName::name) == 0)
        query.tables.push_back({name, TableName::Kind::kDatasource, node.datasources.size()});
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

void CompileNode(const Flow& flow, const Variables& values, Node& node, Problems& problems) {
  if (const auto* table = std::get_if<ExtractTableNode>(&node.kind)) {
    if (table->read) node.code.reads = {*table->read};
    return;
  }
  VariableResolver variables(values, problems, node.id.substr(0, node.id.rfind('/') + 1));
  const auto find_root = [&](const Value& name, bool to_write) {
    const ConnectionEntry* connection = flow.connections.Use(name, to_write, problems);
    if (connection == nullptr) return std::optional<Root>();
    const std::optional<Endpoint>& endpoint = connection->endpoint;
    return std::optional(Root{name.text, connection->root,
                              endpoint ? std::optional(endpoint->dialect) : std::nullopt});
  };
  ChooseEngine(flow, node, variables, problems);
  node.code = Compile(*node.definition, node.arguments, find_root, variables, problems);
  FindDatasources(flow, node, problems);
  // An export's connection may be allowed only to write.
  for (const DatabaseRead& read : node.code.reads) {
    flow.connections.Use(Value::Text(read.connection, node.Blame(read.location)), false, problems);
  }
  node.computed_variables.clear();
  for (size_t i = 0; i < flow.computed_variables.size(); ++i) {
    if (variables.used().contains(flow.computed_variables[i].name)) {
      node.computed_variables.push_back(i);
    }
  }
}

}  // namespace weir
