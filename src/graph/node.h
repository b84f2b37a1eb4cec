#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graph/host_policy.h"
#include "graph/node_kind.h"
#include "graph/table_settings.h"
#include "lang/compile.h"

namespace weir::graph {

struct OutputRef {
  size_t node = 0;
  size_t output = 0;
};

// The input, and its column, for each of whose values a node runs.
struct PartitionKey {
  std::string slot;
  std::string column;
};

// A node as a front end has read it: what it runs, and by name what it reads.
struct NodeSpec {
  std::string id;
  NodeKind kind;
  const lang::Definition* definition = nullptr;  // One of the flow's. Null after an error.
  bool built_in = false;
  lang::Arguments arguments;
  // `node` or `node.output` for each of `arguments.inputs`. A null value is an input that was
  // reported as unconnected.
  std::vector<Value> wires;
  bool keep = false;
  std::optional<bool> cache;  // These two as they are written.
  Value engine;
  std::optional<PartitionKey> partitioned;
  std::optional<TableSettings> table;

  const std::vector<std::string>& outputs() const { return definition->outputs; }
  // What the ids in its component start with, as in "report/".
  std::string ComponentPrefix() const { return id.substr(0, id.rfind('/') + 1); }
  bool HasTable(TableMode mode) const { return table && table->mode == mode; }
};

// A node that is connected and compiled.
struct Node : NodeSpec {
  std::vector<OutputRef> inputs;           // What feeds each of `arguments.inputs`.
  std::vector<size_t> unconnected;         // Those of `inputs` that lead nowhere.
  std::vector<size_t> computed_variables;  // Those that it uses, as indexes into the flow's.
  std::vector<size_t> parents;             // The nodes behind all these, once each.
  std::vector<size_t> children;
  lang::CompiledNode code;
  std::vector<std::pair<std::string, StoredTable>> datasources;  // By parameter.

  KindTraits kind_traits() const;
  // Otherwise its code cannot stand inside another node's SQL.
  bool IsOneQuery() const { return kind_traits().can_fuse && !partitioned && !table; }
  // Where to report a problem at `where`: a built-in template is no file of the user's.
  Location Blame(const Location& where) const {
    const bool unseen = where.file == nullptr || (built_in && where.file == definition->file);
    return unseen ? arguments.location : where;
  }
};

}  // namespace weir::graph
