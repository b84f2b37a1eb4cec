#include "commands/column_lineage.h"

#include <fmt/core.h>

#include <array>
#include <nlohmann/json.hpp>

#include "base/text.h"
#include "commands/flow_session.h"
#include "commands/flow_steps.h"
#include "exec/column_inference.h"
#include "graph/graph.h"

namespace weir::commands {
namespace {

using Json = nlohmann::ordered_json;
using Kind = FlowSteps::Place::Kind;
using sql::lineage::Link;
using sql::lineage::TableColumn;

// With the name as its table spells it.
TableColumn RequireColumn(const sql::lineage::ColumnGraph& graph, size_t table,
                          const std::string& owner, const std::string& name) {
  const std::vector<std::string> names = graph.NamesOf(table);
  for (const std::string& known : names) {
    if (SameWord(known, name)) return {table, known};
  }
  if (!name.empty() && graph.MayHave({table, name})) return {table, name};
  throw Error::NotFound(fmt::format("'{}' has no column '{}'", owner, name), Suggest(name, names));
}

class Answer {
 public:
  Answer(const graph::Flow& flow, const std::vector<FlowSteps::Place>& places,
         const sql::lineage::ColumnGraph& graph)
      : flow_(flow), places_(places), graph_(graph) {}

  void Doubt(const TableColumn& column, const std::string& why) { unknown_.emplace(column, why); }

  void AddUpstream(const sql::lineage::ColumnReach& reach) {
    for (const auto& [column, why] : reach.unknown) Doubt(column, why);
    for (const auto& [column, ways] : reach.columns) {
      if (graph_.step(column.table).is_source && !IsOutside(column)) AddSource(column, ways);
    }
    // A node that has inputs may also read a file or a database.
    for (const sql::lineage::Edge& edge : reach.edges) {
      if (!IsOutside(edge.from)) {
        edges_.insert(edge);
      } else if (edge.link == Link::kComputed) {
        AddSource(edge.to, reach.columns.at(edge.to));
      } else {
        Doubt(edge.to, "its rows also depend on a file or table that its node reads itself");
      }
    }
  }

  void AddDownstream(const TableColumn& start, const sql::lineage::ColumnReach& reach) {
    for (const auto& [column, why] : reach.unknown) Doubt(column, why);
    edges_.insert(reach.edges.begin(), reach.edges.end());
    for (const auto& [column, ways] : reach.columns) {
      if (column == start) continue;
      affects_.insert(column);
      if (!ways.computed) filters_.insert(column);
    }
  }

  Json ToJson(const TableColumn& column) const {
    constexpr std::array kLinks = {"computed", "filtered", "unknown"};
    Json json = {{"column", NameOf(column)},
                 {"sources", NamesOf(sources_)},
                 {"filtered_by", NamesOf(filtered_by_)},
                 {"affects", NamesOf(affects_)},
                 {"only_filters", NamesOf(filters_)},
                 {"unknown", Json::array()},
                 {"reasons", Json::object()},
                 {"edges", Json::array()}};
    for (const auto& [doubted, why] : unknown_) {
      json["unknown"].push_back(NameOf(doubted));
      json["reasons"][NameOf(doubted)] = why;
    }
    for (const auto& [from, to, link] : edges_) {
      json["edges"].push_back({{"from", NameOf(from)},
                               {"to", NameOf(to)},
                               {"kind", kLinks.at(static_cast<size_t>(link))}});
    }
    return json;
  }

 private:
  bool IsOutside(const TableColumn& column) const { return places_[column.table].IsOutside(); }

  void AddSource(const TableColumn& column, sql::lineage::Ways ways) {
    if (ways.computed) sources_.insert(column);
    if (ways.filtered) filtered_by_.insert(column);
  }

  std::string NameOf(const TableColumn& column) const {
    const auto [index, kind, output] = places_[column.table];
    const graph::Node& node = flow_.nodes[index];
    return fmt::format("{}.{}.{}", node.id,
                       kind == Kind::kExport ? "export" : node.outputs().at(output), column.name);
  }

  Json NamesOf(const std::set<TableColumn>& columns) const {
    Json names = Json::array();
    for (const TableColumn& column : columns) names.push_back(NameOf(column));
    return names;
  }

  const graph::Flow& flow_;
  const std::vector<FlowSteps::Place>& places_;
  const sql::lineage::ColumnGraph& graph_;
  std::set<TableColumn> sources_;
  std::set<TableColumn> filtered_by_;
  std::set<TableColumn> affects_;
  std::set<TableColumn> filters_;
  std::map<TableColumn, std::string> unknown_;
  std::set<sql::lineage::Edge> edges_;
};

}  // namespace

Json ColumnLineage(FlowSession& session, const std::string& node, const std::string& output,
                   const std::string& column) {
  const graph::Flow& flow = session.flow;
  RequireFlow(flow);
  const graph::OutputRef subject = RequireOutput(session.checked, node, output);
  std::vector<bool> upstream = graph::Only(flow, subject.node);
  std::vector<bool> involved = upstream;
  graph::MarkAncestors(flow, upstream);
  session.checked.RequireUsable(upstream);
  graph::MarkDescendants(flow, involved);
  graph::MarkAncestors(flow, involved);

  const std::vector<exec::BoundNode> bound =
      exec::InferColumns(session.services, session.preparer, involved);
  for (const size_t each : flow.order) {
    if (upstream[each] && graph::HasError(bound[each].errors))
      throw Error(Error::Kind::kRefused, bound[each].errors);
  }
  FlowSteps plan(flow, session.preparer.nodes(), session.checked.faults(), involved);
  plan.TakeColumns(bound);
  const sql::lineage::ColumnGraph graph =
      TraceSteps(std::move(plan.steps), session.services.worker());

  const size_t table = plan.StepOf(subject).value();
  const TableColumn start = RequireColumn(graph, table, node, column);
  Answer answer(flow, plan.places, graph);
  answer.AddUpstream(graph.Upstream(start));
  answer.AddDownstream(start, graph.Downstream(start));
  if (!Contains(graph.NamesOf(table), start.name))
    answer.Doubt(start, "there may be no such column, since " + bound[subject.node].unknown);
  return answer.ToJson(start);
}

Json ColumnLineage(const graph::FlowOptions& options, const std::string& reference) {
  const std::vector<std::string> parts = Split(reference, '.');
  if (parts.size() < 2) {
    throw Error::Refused(fmt::format("'{}' names no column", reference),
                         "write NODE.COLUMN or NODE.OUTPUT.COLUMN");
  }
  FlowSession session({.flow = options});
  const std::string rest = reference.substr(parts[0].size() + 1);
  const std::vector<std::string> outputs = graph::NodeIndex(session.flow).OutputNames(parts[0]);
  if (parts.size() > 2 && Contains(outputs, parts[1]))
    return ColumnLineage(session, parts[0], parts[1], rest.substr(parts[1].size() + 1));
  // A column's own name may hold a dot. If none does, the output is what was misspelt.
  try {
    return ColumnLineage(session, parts[0], "", rest);
  } catch (const Error& error) {
    const auto is_far = [](const Diagnostic& cause) {
      return cause.code == kNotFound && !cause.hint.starts_with("did");
    };
    if (parts.size() > 2 && std::ranges::any_of(error.diagnostics(), is_far))
      RequireOutput(session.checked, parts[0], parts[1]);
    throw;
  }
}

}  // namespace weir::commands
