#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/flow_session.h"
#include "editor/canvas.h"
#include "exec/worker_pool.h"
#include "graph/flow.h"
#include "graph/periods.h"

namespace weir::editor {

// The locations in its values lead nowhere.
struct Setting {
  std::string name;
  std::string type;  // Without `list<>` or brackets; "unknown" when the code does not declare it.
  bool is_list = false;
  std::vector<std::string> arguments;
  bool required = false;
  std::optional<Value> default_value;
  Value value;
  std::string problem;
};

struct NodeCode {
  std::string owner;  // node, template or built_in
  std::string path;
  std::string version;
  std::string text;
  size_t users = 0;
};

struct NodeDetails {
  std::string id;
  std::string label;
  std::string description;
  bool keep = false;
  bool cache = true;
  std::string partition_by;  // These three as they are written.
  std::string timeout;
  std::vector<std::string> out;
  std::optional<TableMode> table;
  Value table_settings;
  std::vector<Setting> settings;
  std::optional<NodeCode> code;
  std::vector<std::string> tags;
  Value for_each;                    // As it is written.
  std::optional<CanvasNode> member;  // If it is one node of a for_each.
  std::optional<std::string> compiled;
};

NodeDetails InspectNode(exec::WorkerPool& pool, const graph::FlowOptions& options,
                        const std::string& id);

struct ColumnNotes {
  std::string name;
  std::string description;
  std::string inherited_from;      // As in "orders.id", if the description is not its own.
  std::vector<std::string> rules;  // As they are written.
};

// For each column of the output that has a description or a rule.
std::vector<ColumnNotes> NotesOfColumns(commands::FlowSession& session,
                                        const graph::OutputRef& output);

// Refuses a node that has no periods.
graph::PeriodLength PeriodLengthOf(const graph::FlowOptions& options, const std::string& id);

struct PaletteItem {
  std::string kind;  // template or component
  std::string name;
  std::string label;
  std::string description;
  NodeRole role = NodeRole::kComponent;
  bool built_in = false;
};

std::vector<PaletteItem> ListPalette(const graph::FlowOptions& options);

}  // namespace weir::editor
