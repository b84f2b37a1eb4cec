#include "graph/graph.h"

#include <fmt/core.h>

#include <map>

#include "base/files.h"
#include "base/text.h"
#include "graph/compile_node.h"

namespace weir::graph {
namespace {

void ReportCycle(const Flow& flow, std::span<const std::pair<size_t, size_t>> path, size_t first,
                 Problems& problems) {
  std::string cycle = flow.nodes[first].id;
  for (auto step = path.rbegin(); step != path.rend(); ++step) {
    cycle += " -> " + flow.nodes[step->first].id;
    if (step->first == first) break;
  }
  problems.AddError("cycle", flow.nodes[first].arguments.location,
                    "these nodes form a cycle: " + cycle);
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

void CheckDestinations(const Flow& flow, Problems& problems) {
  std::map<std::string, const Node*> writers;
  for (const Node& node : flow.nodes) {
    if (!node.code.exported) continue;
    // Any number of nodes may add to a table or merge into it.
    const std::optional<lang::TableExport>& table = node.code.exported->table;
    if (table && table->mode != sql::WriteMode::kReplace) continue;
    // With the slash, a file inside another node's folder sorts right after that folder.
    const std::string path = node.code.exported->destination + "/";
    const auto after = writers.lower_bound(path);
    const Node* other = nullptr;
    if (after != writers.end() && after->first.starts_with(path)) other = after->second;
    if (after != writers.begin() && path.starts_with(std::prev(after)->first)) {
      other = std::prev(after)->second;
    }
    if (other == nullptr) {
      writers.emplace(path, &node);
      continue;
    }
    problems.Blame(node.id);
    problems.AddError("duplicate-destination", node.arguments.location,
                      fmt::format("'{}' and '{}' write to the same destination, {}", other->id,
                                  node.id, node.code.exported->destination));
  }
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
  constexpr size_t kMostSuggestions = 100;  // Each one compares every id.
  std::vector<std::string> ids;
  if (problems.error_count() < kMostSuggestions) {
    for (const Node& node : flow_.nodes) ids.push_back(node.id);
    for (const Instance& instance : flow_.instances) ids.push_back(instance.id);
  }
  problems.AddError("unknown-node", id.location, fmt::format("no node is named '{}'", id.text),
                    Suggest(id.text, ids));
  return std::nullopt;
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

void BuildGraph(std::vector<NodeSpec> specs, Flow& flow, Problems& problems) {
  flow.nodes.reserve(specs.size());
  for (NodeSpec& spec : specs) flow.nodes.push_back({std::move(spec)});
  const NodeIndex index(flow);
  std::erase_if(flow.computed_variables, [&](ComputedVariable& variable) {
    const std::optional<OutputRef> from = index.FindOutput(variable.node, problems);
    variable.from = from.value_or(OutputRef());
    return !from;
  });
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    Node& node = flow.nodes[i];
    problems.Blame(node.id);
    for (const Value& wire : node.wires) {
      const auto from = wire.IsScalar() ? index.FindOutput(wire, problems) : std::nullopt;
      if (!from) node.unconnected.push_back(node.inputs.size());
      node.inputs.push_back(from.value_or(OutputRef()));
      if (from) node.parents.push_back(from->node);
    }
    if (node.definition != nullptr) CompileNode(flow, flow.variables, node, problems);
    for (const size_t variable : node.computed_variables) {
      node.parents.push_back(flow.computed_variables[variable].from.node);
    }
    std::ranges::sort(node.parents);
    node.parents.erase(std::unique(node.parents.begin(), node.parents.end()), node.parents.end());
    for (const size_t parent : node.parents) flow.nodes[parent].children.push_back(i);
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
  CheckDestinations(flow, problems);
  problems.Blame({});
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
