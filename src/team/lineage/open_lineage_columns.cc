#include "team/lineage/open_lineage_columns.h"

#include <array>
#include <nlohmann/json.hpp>

#include "commands/flow_steps.h"
#include "graph/graph.h"
#include "team/datasources/datasource_records.h"

namespace weir::team {
namespace {

using Json = nlohmann::ordered_json;
using Kind = commands::FlowSteps::Place::Kind;
using sql::lineage::TableColumn;

std::optional<std::vector<sql::lineage::TypedName>> ColumnsOf(const Dataset& dataset) {
  std::vector<sql::lineage::TypedName> columns;
  for (const auto& [name, type] : dataset.columns) columns.push_back({name, type});
  return columns.empty() ? std::nullopt : std::optional(columns);
}

// Files and queries on a database are no datasets with columns.
std::optional<Dataset> DatasetAt(SqliteDatabase& records, const graph::Flow& flow,
                                 const commands::FlowSteps::Place& place,
                                 const std::vector<Item>& datasources) {
  const graph::Node& node = flow.nodes[place.node];
  const auto endpoint = [&](const std::string& connection) {
    return flow.connections.Get(connection).endpoint.value();
  };
  if (place.kind == Kind::kDatabase && !node.code.reads[place.index].query) {
    const lang::DatabaseRead& read = node.code.reads[place.index];
    return DatasetOf(endpoint(read.connection), {read.schema, read.table});
  }
  if (place.kind == Kind::kExport && node.code.exported.value().table) {
    const lang::TableExport& table = node.code.exported->table.value();
    return DatasetOf(endpoint(node.code.exported->connection), {table.schema, table.table});
  }
  if (place.kind != Kind::kDatasource) return std::nullopt;
  for (const Item& item : datasources) {
    const std::string file = FindDatasource(records, item.id).value_or(DatasourceRecord()).file;
    if (node.datasources[place.index].second.path.ends_with("/" + file))
      return DatasetOf(records, item);
  }
  return std::nullopt;
}

std::vector<size_t> StepsOf(const ColumnTrace& trace, const Dataset& output) {
  if (trace.outputs.empty()) return {trace.steps.size() - 1};
  std::vector<size_t> steps;
  for (const auto& [dataset, step] : trace.outputs) {
    if (dataset.space == output.space && dataset.name == output.name) steps.push_back(step);
  }
  return steps;
}

// The inputs' columns behind one of an output's.
struct Field {
  std::set<TableColumn> direct;
  std::set<TableColumn> indirect;
  bool is_complete = true;
};

void AddCauses(const ColumnTrace& trace, const sql::lineage::ColumnGraph& graph,
               const TableColumn& column, Field& field) {
  const sql::lineage::ColumnReach reach = graph.Upstream(column);
  field.is_complete &= reach.unknown.empty();
  for (const auto& [cause, ways] : reach.columns) {
    if (!graph.step(cause.table).is_source) continue;
    if (!trace.inputs.contains(cause.table) || cause.name == sql::lineage::kUnnamed) {
      field.is_complete &= !ways.computed;
      continue;
    }
    if (ways.computed) field.direct.insert(cause);
    if (ways.filtered) field.indirect.insert(cause);
  }
}

// Several steps may read one dataset, and it is listed once.
Json Encode(const Field& field, const ColumnTrace& trace, const std::string& own_space) {
  std::map<std::array<std::string, 3>, std::set<std::string>> types;
  for (const auto& [columns, type] :
       {std::pair(&field.direct, "DIRECT"), std::pair(&field.indirect, "INDIRECT")}) {
    for (const TableColumn& column : *columns) {
      const Dataset& input = trace.inputs.at(column.table);
      types[{input.space.empty() ? own_space : input.space, input.name, column.name}].insert(type);
    }
  }
  Json list = Json::array();
  for (const auto& [name, its_types] : types) {
    list.push_back({{"namespace", name[0]}, {"name", name[1]}, {"field", name[2]}});
    for (const std::string& type : its_types)
      list.back()["transformations"].push_back({{"type", type}});
  }
  return list;
}

Json FacetOf(const ColumnTrace& trace, const sql::lineage::ColumnGraph& graph,
             const std::vector<size_t>& steps, const std::string& own_space) {
  std::map<std::string, Field> fields;
  for (const size_t step : steps) {
    for (const std::string& name : graph.NamesOf(step))
      AddCauses(trace, graph, {step, name}, fields[name]);
  }
  fields.erase(sql::lineage::kUnnamed);
  std::erase_if(fields, [](const auto& entry) { return !entry.second.is_complete; });
  if (fields.empty()) return {};

  // What filters every column is said once.
  Field shared{.indirect = fields.begin()->second.indirect};
  for (const auto& entry : fields) {
    std::erase_if(shared.indirect,
                  [&](const TableColumn& it) { return !entry.second.indirect.contains(it); });
  }
  Json facet;
  for (auto& [name, field] : fields) {
    for (const TableColumn& column : shared.indirect) field.indirect.erase(column);
    facet["fields"][name]["inputFields"] = Encode(field, trace, own_space);
  }
  facet["dataset"] = Encode(shared, trace, own_space);
  return facet;
}

}  // namespace

size_t ColumnTrace::Bytes() const {
  size_t bytes = 0;
  for (const sql::lineage::Step& step : steps) bytes += sizeof(step) + step.sql.size();
  return bytes;
}

std::shared_ptr<const ColumnTrace> TraceOfQuery(
    const std::string& sql, const std::vector<std::pair<std::string, Dataset>>& tables) {
  if (tables.empty()) return nullptr;
  auto trace = std::make_shared<ColumnTrace>();
  sql::lineage::Step query{.sql = sql};
  for (const auto& [name, dataset] : tables) {
    query.tables.emplace_back(name, trace->steps.size());
    trace->inputs.emplace(trace->steps.size(), dataset);
    trace->steps.push_back({.columns = ColumnsOf(dataset), .is_source = true});
  }
  trace->steps.push_back(std::move(query));
  return trace;
}

std::shared_ptr<const ColumnTrace> TraceOfFlow(SqliteDatabase& records, const Item& item,
                                               const graph::Flow& flow, const Problems& problems,
                                               const std::vector<Item>& datasources) {
  if (flow.extract || problems.HasErrors()) return nullptr;
  commands::FlowSteps plan(flow, flow.nodes, graph::Faults(flow, problems),
                           std::vector<bool>(flow.nodes.size(), true));
  auto trace = std::make_shared<ColumnTrace>();
  for (size_t step = 0; step < plan.steps.size(); ++step) {
    const commands::FlowSteps::Place& place = plan.places[step];
    std::optional<Dataset> dataset = DatasetAt(records, flow, place, datasources);
    if (dataset && place.IsOutside()) trace->inputs.emplace(step, std::move(*dataset));
    if (dataset && !place.IsOutside()) trace->outputs.emplace_back(std::move(*dataset), step);
  }
  const auto add = [&](Dataset dataset, const graph::OutputRef& output) {
    if (const std::optional<size_t> step = plan.StepOf(output))
      trace->outputs.emplace_back(std::move(dataset), *step);
  };
  for (const graph::PublishedTable& table : flow.publication.value_or(graph::Publication()).tables)
    add(DatasetOf(records, item, table.name), table.from);
  const graph::NodeIndex index(flow);
  for (const Item& user : UsersOf(records, item.id)) {
    const std::optional<DatasourceRecord> record = FindDatasource(records, user.id);
    Problems unused;
    const std::optional<graph::OutputRef> output =
        record ? index.FindOutput(Value::Text(record->origin.subject), unused) : std::nullopt;
    if (output) add(DatasetOf(records, user), *output);
  }
  trace->steps = std::move(plan.steps);
  return trace->inputs.empty() || trace->outputs.empty() ? nullptr : trace;
}

std::vector<Json> ColumnFacets(const ColumnTrace& trace, const std::vector<Dataset>& outputs,
                               const std::string& own_space, const protocol::Settings& settings) {
  std::vector<sql::lineage::Step> steps = trace.steps;
  for (const Dataset& output : outputs) {
    for (const size_t step : StepsOf(trace, output)) {
      if (!output.columns.empty()) steps[step].columns = ColumnsOf(output);
    }
  }
  exec::Worker worker(settings);
  const sql::lineage::ColumnGraph graph = commands::TraceSteps(std::move(steps), worker);
  std::vector<Json> facets;
  facets.reserve(outputs.size());
  for (const Dataset& output : outputs)
    facets.push_back(FacetOf(trace, graph, StepsOf(trace, output), own_space));
  return facets;
}

}  // namespace weir::team
