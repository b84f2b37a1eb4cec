#include "commands/flow_steps.h"

#include <fmt/core.h>

#include "protocol/schema.h"

namespace weir::commands {
namespace {

using Kind = FlowSteps::Place::Kind;

std::vector<sql::lineage::TypedName> ColumnsOf(const graph::StoredTable& table) {
  std::vector<sql::lineage::TypedName> columns;
  for (const Column& column : protocol::StoredColumns(table.schema))
    columns.push_back({column.name, column.type});
  return columns;
}

// Empty for a node whose queries DuckDB parses.
std::string WhyUntraced(const graph::Node& node, bool is_usable) {
  if (!is_usable) return fmt::format("'{}' cannot run as it is", node.id);
  const std::string runs = node.kind_traits().runs;
  return runs.empty() ? "" : fmt::format("'{}' runs {}", node.id, runs);
}

}  // namespace

FlowSteps::FlowSteps(const graph::Flow& flow, const std::vector<graph::Node>& nodes,
                     const graph::Faults& faults, const std::vector<bool>& wanted)
    : flow_(flow), nodes_(nodes), outputs_(flow.nodes.size()) {
  for (const size_t node : flow.order) {
    if (wanted[node] && nodes[node].definition != nullptr) AddNode(node, faults.IsUsable(node));
  }
}

std::optional<size_t> FlowSteps::StepOf(const graph::OutputRef& output) const {
  const std::vector<size_t>& known = outputs_.at(output.node);
  return output.output < known.size() ? std::optional(known[output.output]) : std::nullopt;
}

void FlowSteps::TakeColumns(const std::vector<exec::BoundNode>& bound) {
  for (size_t i = 0; i < steps.size(); ++i) {
    const auto [node, kind, index] = places[i];
    sql::lineage::Step& step = steps[i];
    if (places[i].IsOutside()) continue;
    step.is_source = std::ranges::all_of(
        step.tables, [&](const auto& table) { return places[table.second].IsOutside(); });
    if (graph::HasError(bound[node].errors)) {
      step.sql.clear();
      step.untraced = fmt::format("'{}' has an error", flow_.nodes[node].id);
    }
    if (index >= bound[node].outputs.size() || bound[node].outputs[index].empty()) continue;
    step.columns.emplace();
    for (const Column& column : bound[node].outputs[index])
      step.columns->push_back({column.name, column.type});
  }
}

size_t FlowSteps::Add(const Place& place, sql::lineage::Step step) {
  places.push_back(place);
  steps.push_back(std::move(step));
  return steps.size() - 1;
}

void FlowSteps::AddInput(const std::string& name, const graph::OutputRef& input,
                         sql::lineage::Step& step) const {
  if (const std::optional<size_t> from = StepOf(input)) step.tables.emplace_back(name, *from);
}

void FlowSteps::AddNode(size_t index, bool is_usable) {
  const graph::Node& node = nodes_[index];
  const std::string untraced = WhyUntraced(node, is_usable);
  const size_t outputs = node.outputs().size();
  for (size_t i = 0; i < outputs + (node.code.exported ? 1 : 0); ++i) {
    sql::lineage::Step step{.untraced = untraced};
    if (untraced.empty()) {
      step = StepOfQuery(index, i < outputs ? node.code.queries.at(i) : node.code.queries.back());
    } else {
      for (const graph::OutputRef& input : node.inputs) AddInput("", input, step);
    }
    step.accumulates = i == 0 && node.table;
    const size_t added = Add({index, i < outputs ? Kind::kOutput : Kind::kExport, i}, step);
    if (i < outputs) outputs_[index].push_back(added);
  }
}

sql::lineage::Step FlowSteps::StepOfQuery(size_t index, const lang::Query& query) {
  const graph::Node& node = nodes_[index];
  sql::lineage::Step step{.sql = query.sql.text()};
  step.tables.emplace_back("", Add({index, Kind::kFiles}, {.is_source = true}));
  for (const auto& [name, kind, at] : query.tables) {
    if (kind == lang::TableName::Kind::kDatabase) {
      step.tables.emplace_back(name, Add({index, Kind::kDatabase, at}, {.is_source = true}));
    } else if (kind == lang::TableName::Kind::kDatasource) {
      const sql::lineage::Step table{.columns = ColumnsOf(node.datasources.at(at).second),
                                     .is_source = true};
      step.tables.emplace_back(name, Add({index, Kind::kDatasource, at}, table));
    } else {
      const bool is_input = kind == lang::TableName::Kind::kInput;
      AddInput(name, is_input ? node.inputs.at(at) : graph::OutputRef{index, at}, step);
    }
  }
  for (size_t i = 0; node.partitioned && i < node.inputs.size(); ++i) {
    const std::optional<size_t> from = StepOf(node.inputs[i]);
    if (from && node.arguments.inputs.at(i) == node.partitioned->slot)
      step.rows.filtered_by.insert({*from, node.partitioned->column});
  }
  // Its value is a constant in the SQL, which no longer says where that came from.
  for (const size_t used : node.computed_variables) {
    const graph::ComputedVariable& variable = flow_.computed_variables[used];
    AddInput("{{ var." + variable.name + " }}", variable.from, step);
    step.rows.MarkUnknown(
        fmt::format("'{}' uses the computed variable '{}'", node.id, variable.name));
  }
  return step;
}

sql::lineage::ColumnGraph TraceSteps(std::vector<sql::lineage::Step> steps, exec::Worker& worker) {
  protocol::ParseJob job{sql::lineage::TextsToParse(steps)};
  if (job.sql.empty()) return {std::move(steps), {}};
  const protocol::Reply reply = worker.Call(std::move(job));
  if (const auto* failure = std::get_if<protocol::Failure>(&reply.body))
    throw Error::Failed("cannot parse the SQL: " + failure->message);
  return {std::move(steps), std::get<protocol::ParseTrees>(reply.body).trees};
}

}  // namespace weir::commands
