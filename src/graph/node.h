#pragma once

#include <algorithm>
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
  std::string column;  // Until the node is connected, all that is written: COLUMN or INPUT.COLUMN.
  Location location;
};

// A rule of one of a node's columns.
struct NodeRule : lang::WrittenRule {
  std::string name;  // As a test.
  size_t output = 0;
  Value reference;  // `node` or `node.output`, for a rule that reads another.
  std::optional<OutputRef> target;
};

// The inputs of the component that a node is in, each with the wire that feeds it.
using OuterInputs = std::vector<std::pair<std::string, Value>>;

// A node as a front end has read it: what it runs, and by name what it reads.
struct NodeSpec {
  std::string id;
  NodeKind kind;
  const lang::Definition* definition = nullptr;  // One of the flow's. Null after an error.
  bool built_in = false;
  lang::Arguments arguments;
  // `node` or `node.output` for each of `arguments.inputs`. A null value is an input without a
  // wire.
  std::vector<Value> wires;
  bool keep = false;
  std::optional<bool> cache;  // These two as they are written.
  Value engine;
  std::optional<PartitionKey> partitioned;
  std::optional<TableSettings> table;
  std::string scope;  // What the ids in its component start with, as in "report/".
  OuterInputs outer_inputs;
  std::string data_file;  // That it loads, as it is written.
  std::string description;
  std::vector<std::string> tags;
  std::vector<lang::ColumnNote> columns;

  const std::vector<std::string>& outputs() const { return definition->outputs; }

  size_t OutputNamed(const std::string& name) const {
    return static_cast<size_t>(std::ranges::find(outputs(), name) - outputs().begin());
  }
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
  std::vector<size_t>
      inferred;  // Those of `inputs` that its code names, and no front end has wired.
  std::vector<NodeRule> rules;
  std::vector<size_t> macros;  // Those of the flow's that it calls, directly or not.
  // Of an export that shares a workbook: all the nodes with a sheet in it. The last one writes it,
  // and has the others as parents.
  std::vector<size_t> sheets;
  std::vector<std::pair<std::string, StoredTable>> datasources;  // By parameter.

  KindTraits kind_traits() const;
  // Otherwise its code cannot stand inside another node's SQL.
  bool IsOneQuery() const { return kind_traits().can_fuse && !partitioned && !table; }
  // Whether it only stages the rows of its sheet, for another node to write.
  bool IsEarlierSheet(size_t own_index) const {
    return !sheets.empty() && sheets.back() != own_index;
  }
  // Of its code, or else of its data. Empty when it has neither.
  std::string Path() const;

  // Where to report a problem at `where`: a built-in template is no file of the user's.
  Location Blame(const Location& where) const {
    const bool unseen = where.file == nullptr || (built_in && where.file == definition->file);
    return unseen ? arguments.location : where;
  }
};

}  // namespace weir::graph
