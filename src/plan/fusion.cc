#include "plan/fusion.h"

#include "base/text.h"
#include "graph/graph.h"

namespace weir::plan {
namespace {

// Planning a query takes time that grows faster than the number of nodes in it.
constexpr size_t kMostNodesInOneQuery = 100;
// Each check in a fused chain computes all that comes before it, which grows with the square.
constexpr size_t kMostRepeatsInOneQuery = 6;

// A node together with all that is fused into it.
struct Closure {
  size_t nodes = 1;
  size_t repeats = 0;  // The most on one path, of nodes that are read more than once.
  bool cheap_to_repeat = true;
};

// Its keys are found in one pass over that input, and its rows are read in another.
bool IsPartitionedQuery(const graph::Node& node, size_t input) {
  return node.partitioned && !node.table && node.kind_traits().can_fuse &&
         node.arguments.inputs[input] == node.partitioned->slot;
}

std::vector<std::vector<size_t>> CountReads(const graph::Flow& flow,
                                            const std::vector<SqlTraits>& traits) {
  std::vector<std::vector<size_t>> reads;
  reads.reserve(traits.size());
  for (const SqlTraits& own : traits) reads.push_back(own.output_reads);
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    for (size_t input = 0; input < flow.nodes[i].inputs.size(); ++input) {
      const graph::OutputRef& from = flow.nodes[i].inputs[input];
      reads[from.node][from.output] +=
          traits[i].input_reads[input] + (IsPartitionedQuery(flow.nodes[i], input) ? 2 : 0);
    }
  }
  return reads;
}

std::string_view OwnReason(const graph::Node& node, const SqlTraits& traits) {
  if (node.table) return "it is an accumulated table";
  if (node.keep) return "it is marked keep";
  if (node.children.empty() || node.outputs().empty()) return "no node reads it";
  if (!node.IsOneQuery()) return "it is not one DuckDB query";
  if (!node.computed_variables.empty()) return "it uses a computed variable";
  if (!traits.volatility.empty()) return kStoredAsVolatile;
  if (traits.ordered) return "the order of its rows is kept";
  if (traits.loads) return "it loads a file";
  // Inside a reader, it would keep that from being computed in parts.
  if (!traits.opaque_macro.empty()) return "it calls a macro that is more than an expression";
  return Contains(traits.dynamic_pivots, true) ? "its columns come from the data" : "";
}

std::vector<std::string_view> StoredForOthers(const graph::Flow& flow,
                                              const std::vector<bool>& wanted) {
  std::vector<std::string_view> stored(flow.nodes.size());
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    if (wanted[i]) stored[i] = "it is selected";
    if (flow.nodes[i].IsOneQuery() && flow.nodes[i].code.reads.empty()) continue;
    // A failure is then its own, and so is not tried again unfused.
    for (size_t input = 0; input < flow.nodes[i].inputs.size(); ++input) {
      if (!IsPartitionedQuery(flow.nodes[i], input))
        stored[flow.nodes[i].inputs[input].node] = "a reader is not one DuckDB query";
    }
  }
  for (size_t i = 0; i < flow.nodes.size(); ++i) {
    for (const graph::NodeRule& rule : flow.nodes[i].rules) {
      stored[i] = "it has rules";
      if (rule.target && stored[rule.target->node].empty())
        stored[rule.target->node] = "a rule refers to it";
    }
  }
  for (const graph::ComputedVariable& variable : flow.computed_variables)
    stored[variable.from.node] = "a variable is computed from it";
  if (flow.publication) {
    for (const graph::PublishedTable& table : flow.publication->tables)
      stored[table.from.node] = "it is published";
  }
  for (const graph::OutputRef& output : graph::DatasourceOutputs(flow))
    stored[output.node] = "a datasource comes from it";
  return stored;
}

}  // namespace

std::vector<std::string_view> ChooseStored(const graph::Flow& flow,
                                           const std::vector<SqlTraits>& traits,
                                           const std::vector<bool>& wanted) {
  std::vector<std::string_view> stored = StoredForOthers(flow, wanted);
  const std::vector<std::vector<size_t>> reads = CountReads(flow, traits);
  std::vector<Closure> closures(flow.nodes.size());
  for (const size_t i : flow.order) {
    const graph::Node& node = flow.nodes[i];
    Closure& closure = closures[i];
    closure.cheap_to_repeat = traits[i].shape == sql::Shape::kRowwise && !traits[i].parses_text;
    for (size_t input = 0; input < node.inputs.size(); ++input) {
      const size_t parent = node.inputs[input].node;
      if (!stored[parent].empty()) continue;
      closure.nodes += closures[parent].nodes * traits[i].input_reads[input];
      closure.repeats = std::max(closure.repeats, closures[parent].repeats);
      closure.cheap_to_repeat &= closures[parent].cheap_to_repeat;
    }
    for (size_t output = 0; output + 1 < node.outputs().size(); ++output) {
      closure.nodes = std::min(kMostNodesInOneQuery,
                               closure.nodes * std::max<size_t>(1, traits[i].output_reads[output]));
    }
    if (stored[i].empty()) stored[i] = OwnReason(node, traits[i]);
    if (!stored[i].empty()) continue;
    if (closure.nodes >= kMostNodesInOneQuery) stored[i] = "the fused query would be too long";
    if (std::ranges::any_of(reads[i], [](size_t count) { return count > 1; }) &&
        ++closure.repeats >= kMostRepeatsInOneQuery) {
      stored[i] = "the nodes before it would be computed too often";
    }
    for (const size_t count : reads[i]) {
      if (count == 0) stored[i] = "no node reads one of its outputs";
      if (count > 1 && !closure.cheap_to_repeat) stored[i] = "it is read more than once";
    }
  }
  return stored;
}

}  // namespace weir::plan
