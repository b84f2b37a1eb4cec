#include "graph/flow.h"

#include <fmt/core.h>

#include "base/text.h"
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
      if (!flow.tenancy) throw Error::Refused("only a team server has datasources");
      table = flow.tenancy->find_datasource(binding.text);
    } catch (const Error& error) {
      problems.AddError("unknown-datasource", node.Blame(binding.location), error.what(),
                        error.diagnostics().at(0).hint);
    }
  }
}

}  // namespace

void CompileNode(Flow& flow, size_t index, Problems& problems) {
  Node& node = flow.nodes[index];
  VariableResolver variables(flow.variables, problems, node.id.substr(0, node.id.rfind('/') + 1));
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

bool IsId(std::string_view text) {
  constexpr size_t kLongest = 200;
  return !text.empty() && text.size() <= kLongest && text[0] != '-' &&
         std::ranges::all_of(text, [](unsigned char c) {
           return std::isalnum(c) != 0 || c == '_' || c == '-' || c >= 0x80;
         });
}

std::string CheckMemoryLimit(std::string_view limit) {
  const size_t unit = std::min(limit.find_first_not_of("0123456789."), limit.size());
  if (IsNumber(limit.substr(0, unit)) &&
      IsOneOf(Trim(limit.substr(unit)), "MB GB TB MiB GiB TiB")) {
    return {};
  }
  return fmt::format("a memory limit is a size such as 500MB or 4GB, not '{}'", limit);
}

}  // namespace weir
