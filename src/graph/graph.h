#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "graph/flow.h"

namespace weir::graph {

// Looks up `node` and `node.output`. Each method reports a wrong name, with the nearest right one.
class NodeIndex {
 public:
  explicit NodeIndex(const Flow& flow);

  std::optional<size_t> FindNode(const Value& id, Problems& problems) const;
  std::optional<OutputRef> FindOutput(const Value& written, Problems& problems) const;

  // For a wire of `reader`, to which an entry with for_each is the node that has its own values.
  std::optional<OutputRef> FindOutput(Value written, const Node& reader, Problems& problems) const;
  // `instance` and `instance.output` as the `node.output` that they stand for; any other as it is.
  std::optional<Value> Unalias(Value reference, Problems& problems) const;
  // Of a node or a component's use. None for an unknown id, or for code that could not be read.
  std::vector<std::string> OutputNames(std::string_view id) const;
  const Instance* FindInstance(std::string_view id) const;

 private:
  const Flow& flow_;
  std::unordered_map<std::string_view, size_t> nodes_;
  std::unordered_map<std::string_view, const Instance*> instances_;
};

// Makes it one of the flow's nodes, and compiles it.
void AddNode(NodeSpec spec, Flow& flow, Problems& problems);
// Once all are there: follows their wires, orders them, and reports cycles.
void ConnectNodes(Flow& flow, Problems& problems);

// All that a wire could name, for a hint.
std::vector<std::string> NamesIn(const Flow& flow);

// The outputs that the host writes datasources from.
std::vector<OutputRef> DatasourceOutputs(const Flow& flow);

// A mark for each node, set for this one alone.
std::vector<bool> Only(const Flow& flow, size_t node);
// Extends the marked nodes by all that are upstream, or downstream, of them.
void MarkAncestors(const Flow& flow, std::vector<bool>& marked);
void MarkDescendants(const Flow& flow, std::vector<bool>& marked);

}  // namespace weir::graph
