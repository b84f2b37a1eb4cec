#include "graph/graph.h"

#include <fmt/core.h>

#include <map>

#include "base/files.h"
#include "base/text.h"
#include "graph/compile_node.h"
#include "graph/destinations.h"
#include "graph/node_columns.h"

namespace weir::graph {
namespace {

void ReportCycle(const Flow& flow, std::span<const std::pair<size_t, size_t>> path, size_t first,
                 Problems& problems) {
  std::string cycle = flow.nodes[first].id;
  bool has_reference = false;
  for (auto step = path.rbegin(); step != path.rend(); ++step) {
    cycle += " -> " + flow.nodes[step->first].id;
    const Node& node = flow.nodes[step->first];
    has_reference |= std::ranges::any_of(node.rules, [&](const NodeRule& rule) {
      return rule.target && rule.target->node == node.parents[step->second - 1];
    });
    if (step->first == first) break;
  }
  problems.AddError("cycle", flow.nodes[first].arguments.location,
                    "these nodes form a cycle: " + cycle,
                    has_reference ? "a node waits for each that its rules refer to; check that "
                                    "reference in a node that has only a -- @test"
                                  : "");
}

// For a name of an entry with for_each, where one node is needed.
void ReportWholeEntry(const char* code, const Instance& entry, const Location& where,
                      Problems& problems, const std::string& advice = {}) {
  const Members& members = entry.members.value();
  problems.AddError(code, where,
                    fmt::format("'{}' is {}, by its for_each, so name one", entry.id,
                                Counted(members.size(), "node")),
                    members.empty() ? "" : "such as " + members[0].first + advice);
}

// Depth first, on a stack of its own: a chain may be longer than the call stack allows.
void Order(Flow& flow, Problems& problems) {
  enum class Mark { kNew, kOnPath, kDone };
  std::vector<Mark> marks(flow.nodes.size(), Mark::kNew);
  std::vector<std::pair<size_t, size_t>> path;  // A node, and how many of its parents were tried.
  for (size_t start = 0; start < flow.nodes.size(); ++start) {
    if (marks[start] == Mark::kNew) path.emplace_back(start, 0);
    while (!path.empty()) {
      const size_t node = path.back().first;
      const std::vector<size_t>& parents = flow.nodes[node].parents;
      marks[node] = Mark::kOnPath;
      if (path.back().second == parents.size()) {
        marks[node] = Mark::kDone;
        flow.order.push_back(node);
        path.pop_back();
        continue;
      }
      const size_t parent = parents[path.back().second++];
      if (marks[parent] == Mark::kOnPath) ReportCycle(flow, path, parent, problems);
      if (marks[parent] == Mark::kNew) path.emplace_back(parent, 0);
    }
  }
}

void ConnectInputs(const NodeIndex& index, Node& node, Problems& problems) {
  for (const Value& wire : node.wires) {
    const auto from = wire.IsScalar() ? index.FindOutput(wire, node, problems) : std::nullopt;
    if (!from) node.unconnected.push_back(node.inputs.size());
    node.inputs.push_back(from.value_or(OutputRef()));
    if (from) node.parents.push_back(from->node);
  }
}

void FindPartitionedInput(Node& node, Problems& problems) {
  const PartitionKey key = std::exchange(node.partitioned, std::nullopt).value();
  const std::vector<std::string>& inputs = node.arguments.inputs;
  const size_t dot = key.column.find('.');
  if (node.outputs().empty()) {
    problems.AddError("invalid-value", key.location, "only a node with outputs can be partitioned");
  } else if (dot != std::string::npos && Contains(inputs, key.column.substr(0, dot))) {
    node.partitioned = {key.column.substr(0, dot), key.column.substr(dot + 1), key.location};
  } else if (inputs.size() == 1) {
    node.partitioned = {inputs[0], key.column, key.location};
  } else {
    problems.AddError("invalid-value", key.location,
                      "'partition_by' names a column of an input, as INPUT.COLUMN");
  }
}

// A rule may refer to its own node, which is then no parent.
void ConnectRules(const NodeIndex& index, size_t own, Node& node, Problems& problems) {
  for (NodeRule& rule : node.rules) {
    if (!rule.reference.IsScalar()) continue;
    rule.target = index.FindOutput(rule.reference, node, problems);
    if (rule.target && rule.target->node != own) node.parents.push_back(rule.target->node);
  }
}

// One source's tables follow each other, so that its snapshot is held no longer than they take.
void GroupTablesBySource(Flow& flow) {
  const auto is_table = [&](size_t node) {
    return std::holds_alternative<ExtractTableNode>(flow.nodes[node].kind);
  };
  const auto end = std::ranges::find_if_not(flow.order, is_table);
  std::ranges::stable_sort(flow.order.begin(), end, {}, [&](size_t table) {
    const std::vector<lang::DatabaseRead>& reads = flow.nodes[table].code.reads;
    return reads.empty() ? "" : reads[0].connection;
  });
}

}  // namespace

NodeIndex::NodeIndex(const Flow& flow) : flow_(flow) {
  for (size_t i = 0; i < flow.nodes.size(); ++i) nodes_.emplace(flow.nodes[i].id, i);
  for (const Instance& instance : flow.instances) instances_.emplace(instance.id, &instance);
}

const Instance* NodeIndex::FindInstance(std::string_view id) const {
  const auto found = instances_.find(id);
  return found == instances_.end() ? nullptr : found->second;
}

std::vector<std::string> NodeIndex::OutputNames(std::string_view id) const {
  std::vector<std::string> names;
  if (const Instance* instance = FindInstance(id)) {
    for (const Value& key : instance->outputs.keys) names.push_back(key.text);
  } else if (const auto found = nodes_.find(id); found != nodes_.end()) {
    const Node& node = flow_.nodes[found->second];
    if (node.definition != nullptr) names = node.outputs();
  }
  return names;
}

std::optional<Value> NodeIndex::Unalias(Value reference, Problems& problems) const {
  while (const Instance* instance =
             FindInstance(reference.text.substr(0, reference.text.find('.')))) {
    if (instance->members) {
      ReportWholeEntry("unknown-output", *instance, reference.location, problems,
                       "; a node with the same for_each reads the one with its own values");
      return std::nullopt;
    }
    const std::vector<std::string> names = OutputNames(instance->id);
    const std::string name = reference.text == instance->id
                                 ? (names.empty() ? "" : names[0])
                                 : reference.text.substr(instance->id.size() + 1);
    const Value* inner = instance->outputs.Find(name);
    if (inner == nullptr) {
      problems.AddError(
          "unknown-output", reference.location,
          fmt::format("'{}' has no output{}", instance->id, name.empty() ? "" : " '" + name + "'"),
          Suggest(name, names));
      return std::nullopt;
    }
    reference = *inner;
  }
  return reference;
}

std::optional<size_t> NodeIndex::FindNode(const Value& id, Problems& problems) const {
  if (const auto found = nodes_.find(id.text); found != nodes_.end()) return found->second;
  if (const Instance* use = FindInstance(id.text);
      use != nullptr && use->members && !use->members->empty()) {
    ReportWholeEntry("unknown-node", *use, id.location, problems);
    return std::nullopt;
  }
  constexpr size_t kMostSuggestions = 100;  // Each one compares every id.
  std::vector<std::string> ids;
  if (problems.error_count() < kMostSuggestions) {
    ids = NamesIn(flow_);
  }
  problems.AddError("unknown-node", id.location, fmt::format("no node is named '{}'", id.text),
                    Suggest(id.text, ids));
  return std::nullopt;
}

std::optional<OutputRef> NodeIndex::FindOutput(Value written, const Node& reader,
                                               Problems& problems) const {
  const size_t dot = std::min(written.text.find('.'), written.text.size());
  const Instance* instance = FindInstance(std::string_view(written.text).substr(0, dot));
  if (instance == nullptr || !instance->members) return FindOutput(written, problems);
  const lang::Variables& own = reader.arguments.own.each;
  const auto is_shared = [&](const auto& value) {
    const auto found = own.find(value.first);
    return found != own.end() && found->second.text == value.second.text;
  };
  for (const auto& [id, values] : *instance->members) {
    if (!std::ranges::all_of(values, is_shared)) continue;
    written.text.replace(0, dot, id);
    break;
  }
  return FindOutput(written, problems);
}

std::optional<OutputRef> NodeIndex::FindOutput(const Value& written, Problems& problems) const {
  const std::optional<Value> unaliased = Unalias(written, problems);
  if (!unaliased) return std::nullopt;
  const Value& reference = *unaliased;
  const size_t dot = reference.text.find('.');
  const std::optional<size_t> index =
      FindNode(Value::Text(reference.text.substr(0, dot), reference.location), problems);
  if (!index || flow_.nodes[*index].definition == nullptr) return std::nullopt;
  const Node& node = flow_.nodes[*index];
  const std::vector<std::string>& outputs = node.outputs();
  if (outputs.empty()) {
    if (node.definition->blocks.empty()) return std::nullopt;  // Its file was reported.
    problems.AddError("unknown-output", reference.location,
                      fmt::format("'{}' has no output: it only writes or checks", node.id));
    // Still a dependency, so that a cycle through it is reported as well.
    return OutputRef{*index, 0};
  }
  if (dot == std::string::npos) return OutputRef{*index, 0};
  const std::string name = reference.text.substr(dot + 1);
  const auto output = std::ranges::find(outputs, name);
  if (output != outputs.end()) {
    return OutputRef{*index, static_cast<size_t>(output - outputs.begin())};
  }
  problems.AddError("unknown-output", reference.location,
                    fmt::format("'{}' has no output '{}'", node.id, name), Suggest(name, outputs));
  return std::nullopt;
}

void AddNode(NodeSpec spec, Flow& flow, Problems& problems) {
  Node& node = flow.nodes.emplace_back(Node{std::move(spec)});
  if (node.definition == nullptr) return;
  const std::string outer = problems.Blame(node.id);
  if (const lang::Language* language = node.definition->language) {
    if (const std::optional<Denial> denial = flow.host->DenyLanguage(*language))
      problems.AddError("invalid-node", node.arguments.location, denial->message, denial->hint);
  }
  TakeNotes(node, problems);
  CompileNode(flow, flow.variables, node, problems);
  for (const size_t macro : node.macros) flow.uses_macro[macro] = true;
  problems.Blame(outer);
}

void ConnectNodes(Flow& flow, Problems& problems) {
  const NodeIndex index(flow);
  std::vector<bool> has_source;
  for (ComputedVariable& variable : flow.computed_variables) {
    const std::optional<OutputRef> from = index.FindOutput(variable.node, problems);
    variable.from = from.value_or(OutputRef());
    has_source.push_back(from.has_value());
  }
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    Node& node = flow.nodes[i];
    problems.Blame(node.id);
    ConnectInputs(index, node, problems);
    ConnectRules(index, i, node, problems);
    if (node.partitioned) FindPartitionedInput(node, problems);
    for (const size_t variable : node.computed_variables) {
      if (has_source[variable]) node.parents.push_back(flow.computed_variables[variable].from.node);
    }
  }
  CheckDestinations(flow, problems);
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    std::vector<size_t>& parents = flow.nodes[i].parents;
    std::ranges::sort(parents);
    parents.erase(std::unique(parents.begin(), parents.end()), parents.end());
    for (const size_t parent : parents) flow.nodes[parent].children.push_back(i);
  }
  for (const Instance& instance : flow.instances) {
    problems.Blame(instance.id);
    for (const Value& output : instance.outputs.items) {
      const std::optional<OutputRef> from = index.FindOutput(output, problems);
      if (from && instance.keep) flow.nodes[from->node].keep = true;
    }
  }
  problems.Blame({});
  if (flow.publication) {
    for (PublishedTable& table : flow.publication->tables) {
      table.from = index.FindOutput(table.node, problems).value_or(OutputRef());
    }
  }
  Order(flow, problems);
  if (flow.extract) GroupTablesBySource(flow);
}

std::vector<std::string> NamesIn(const Flow& flow) {
  std::vector<std::string> names;
  for (const Node& node : flow.nodes) names.push_back(node.id);
  for (const Instance& instance : flow.instances) names.push_back(instance.id);
  if (!flow.found) return names;
  for (const auto& [id, paths] : flow.found->data) {
    if (!Contains(names, IdOfFile(paths[0]))) names.push_back(IdOfFile(paths[0]));
  }
  return names;
}

std::vector<OutputRef> DatasourceOutputs(const Flow& flow) {
  std::vector<OutputRef> outputs;
  const std::vector<std::string> names = flow.host->DatasourceOutputs();
  if (names.empty()) return outputs;
  const NodeIndex index(flow);
  for (const std::string& name : names) {
    Problems unused;
    if (const std::optional<OutputRef> output = index.FindOutput(Value::Text(name), unused))
      outputs.push_back(*output);
  }
  return outputs;
}

std::vector<bool> Only(const Flow& flow, size_t node) {
  std::vector<bool> marked(flow.nodes.size());
  marked[node] = true;
  return marked;
}

void MarkAncestors(const Flow& flow, std::vector<bool>& marked) {
  for (auto node = flow.order.rbegin(); node != flow.order.rend(); ++node) {
    if (!marked[*node]) continue;
    for (const size_t parent : flow.nodes[*node].parents) marked[parent] = true;
  }
}

void MarkDescendants(const Flow& flow, std::vector<bool>& marked) {
  for (const size_t node : flow.order) {
    if (!marked[node]) continue;
    for (const size_t child : flow.nodes[node].children) marked[child] = true;
  }
}

}  // namespace weir::graph
