#include "commands/column_descriptions.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <optional>

#include "base/bytes.h"
#include "base/hash.h"
#include "base/text.h"
#include "commands/flow_steps.h"
#include "exec/engine_name.h"
#include "graph/graph.h"

namespace weir::commands {
namespace {

using sql::lineage::TableColumn;

// The last note wins, so a flow's file beats the code.
const lang::ColumnNote* OwnNote(const graph::Node& node, size_t output, const std::string& column) {
  for (auto note = node.columns.rbegin(); note != node.columns.rend(); ++note) {
    if (!note->description.empty() && SameWord(note->name, column) &&
        node.OutputNamed(note->output) == output)
      return &*note;
  }
  return nullptr;
}

class DescriptionTracer {
 public:
  DescriptionTracer(FlowSession& session, const std::vector<bool>& involved,
                    const store::Results* results)
      : flow_(session.flow),
        steps_(StepsOf(session, involved, results)),
        graph_(TraceSteps(steps_.steps, session.services.worker())) {
    // Earlier tables first, so that following a column back takes one step, however long its way
    // is.
    for (size_t table = 0; table < steps_.steps.size(); ++table) {
      for (const std::string& name : graph_.NamesOf(table)) Describe({table, name});
    }
  }

  ColumnDescriptions Of(const graph::OutputRef& output) {
    const std::optional<size_t> table = steps_.StepOf(output);
    if (!table) return {};
    std::vector<std::string> names = graph_.NamesOf(*table);
    if (Contains(names, sql::lineage::kUnnamed)) {
      for (const lang::ColumnNote& note : flow_.nodes[output.node].columns)
        names.push_back(note.name);
    }
    ColumnDescriptions all;
    for (const std::string& name : names) {
      ColumnDescription found = Describe({*table, name});
      if (found.text.empty() || FindDescription(all, name) != nullptr) continue;
      if (OwnNote(flow_.nodes[output.node], output.output, name) != nullptr) found.from.clear();
      all.push_back({name, found.text, found.from});
    }
    return all;
  }

 private:
  static FlowSteps StepsOf(FlowSession& session, const std::vector<bool>& involved,
                           const store::Results* results) {
    const std::vector<exec::BoundNode> bound =
        exec::InferColumns(session.services, session.preparer, involved, results);
    FlowSteps steps(session.flow, session.preparer.nodes(), session.checked.faults(), involved);
    steps.TakeColumns(bound);
    return steps;
  }

  // A column of several, as of a UNION, has a description only if theirs agree.
  const ColumnDescription& Describe(const TableColumn& column) {
    const auto [entry, is_new] = known_.try_emplace(column);
    ColumnDescription& found = entry->second;
    const FlowSteps::Place& place = steps_.places[column.table];
    if (!is_new || place.kind != FlowSteps::Place::Kind::kOutput) return found;
    const graph::Node& node = flow_.nodes[place.node];
    if (const lang::ColumnNote* note = OwnNote(node, place.index, column.name))
      return found = {.text = note->description, .from = node.id + "." + note->name};
    for (const TableColumn& source : graph_.CopiedFrom(column)) {
      const ColumnDescription& other = Describe(source);
      if (found.text.empty()) found = other;
      if (!other.text.empty() && other.text != found.text) return found = {};
    }
    return found;
  }

  const graph::Flow& flow_;
  FlowSteps steps_;
  sql::lineage::ColumnGraph graph_;
  std::map<TableColumn, ColumnDescription> known_;
};

// A result's key covers the code and all that it reads.
std::string KeyOfDescriptions(const graph::Flow& flow, const std::vector<graph::OutputRef>& outputs,
                              const std::vector<bool>& involved, const store::Results& results) {
  std::vector<std::string> parts = {"descriptions", std::string(exec::EngineName())};
  for (const graph::OutputRef& output : outputs)
    parts.push_back(fmt::format("{} {}", output.node, output.output));
  for (size_t i = 0; i < involved.size(); ++i) {
    if (!involved[i]) continue;
    const store::Result& result = results[i].value();
    parts.insert(parts.end(), {flow.nodes[i].id, result.key});
    for (const store::Output& output : result.outputs) parts.push_back(output.schema);
    for (const lang::ColumnNote& note : flow.nodes[i].columns)
      parts.insert(parts.end(), {note.output, note.name, note.description});
  }
  return Digest(ToBytes(parts));
}

}  // namespace

std::vector<ColumnDescriptions> DescribeColumns(FlowSession& session,
                                                const std::vector<graph::OutputRef>& outputs,
                                                const store::Results* results) {
  const graph::Flow& flow = session.flow;
  std::vector<bool> involved(flow.nodes.size());
  for (const graph::OutputRef& output : outputs) involved[output.node] = true;
  graph::MarkAncestors(flow, involved);
  const auto describes = [&](size_t node) {
    return involved[node] && !std::ranges::all_of(flow.nodes[node].columns, &std::string::empty,
                                                  &lang::ColumnNote::description);
  };
  if (std::ranges::none_of(flow.order, describes))
    return std::vector<ColumnDescriptions>(outputs.size());
  const std::string key =
      results != nullptr ? KeyOfDescriptions(flow, outputs, involved, *results) : "";
  if (std::optional<std::string> known = key.empty() ? std::nullopt : session.services.Recall(key))
    return FromBytes<std::vector<ColumnDescriptions>>(std::move(*known));
  DescriptionTracer tracer(session, involved, results);
  std::vector<ColumnDescriptions> all;
  all.reserve(outputs.size());
  for (const graph::OutputRef& output : outputs) all.push_back(tracer.Of(output));
  if (!key.empty()) session.services.Remember(key, ToBytes(all));
  return all;
}

const ColumnDescription* FindDescription(const ColumnDescriptions& all, std::string_view column) {
  const auto found = std::ranges::find_if(
      all, [&](const ColumnDescription& it) { return SameWord(it.column, column); });
  return found != all.end() ? &*found : nullptr;
}

}  // namespace weir::commands
