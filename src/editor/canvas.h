#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/table_mode.h"
#include "commands/last_results.h"
#include "editor/edits/canvas_file.h"
#include "editor/edits/layout.h"
#include "exec/worker_pool.h"
#include "graph/flow.h"

namespace weir::editor {

// An output of a node or, without a node, an input of the component.
struct Source {
  std::string node;
  std::string output;
};

struct CanvasPort {
  std::string name;
  std::optional<Source> from;
  bool is_inferred = false;  // The code names that node, and no `in` does.
};

struct CanvasOutput {
  std::string name;
  std::optional<int64_t> rows;
  std::string version;  // Empty when there is no result to read.
};

// From best to worst.
enum class Badge { kValid, kStale, kNew, kBroken, kFailed, kInvalid };

enum class NodeRole { kLoad, kTransform, kExport, kCheck, kComponent };

std::string_view NameOf(NodeRole role);

struct CanvasNode {
  std::string id;
  std::string label;
  std::string kind;  // sql, template, source or component
  std::string uses;
  NodeRole role = NodeRole::kTransform;
  std::vector<CanvasPort> inputs;
  bool takes_any_input = false;
  std::vector<CanvasOutput> outputs;
  Badge badge = Badge::kInvalid;
  std::string reason;
  std::string computed;      // How much, when it last ran, if it has parts or could have.
  std::string blocked_by;    // The failed node that keeps it from running.
  bool is_withheld = false;  // It has a result that this user may not see.
  std::optional<TableMode> table;
  std::vector<std::string> members;    // The ids of its nodes, if it has for_each.
  std::vector<std::string> refers_to;  // The nodes that its rules read.
  std::vector<std::string> tags;
  bool is_listed = true;  // It has an entry in the flow's file.
  std::vector<Diagnostic> problems;
  std::optional<Point> position;
};

// The locations in its values lead nowhere.
struct CanvasVariable {
  std::string name;
  std::string type;  // Also where the declaration leaves it to the default.
  Value declaration;
  Value value;
};

struct Canvas {
  std::string version;
  std::string file;
  std::vector<std::string> environments;
  std::vector<CanvasVariable> variables;
  std::vector<std::string> extensions;
  bool discovers = false;
  std::vector<std::string> macro_files;
  std::vector<std::string> inputs;
  std::vector<CanvasPort> outputs;
  std::vector<CanvasNode> nodes;
  std::vector<Diagnostic> problems;
};

// Of the flow or, with a `parent`, of that use of a component. It shows what it can of a broken
// flow.
Canvas DrawCanvas(exec::WorkerPool& pool, const graph::FlowOptions& options,
                  const std::string& parent);

// One node of an entry with for_each, as the canvas would draw it by itself.
CanvasNode DrawMember(commands::LastResults& last, Draft& draft, const CanvasFile& canvas_file,
                      const Value& entry, const std::string& id);

NodeRole RoleOf(const lang::Definition& definition, bool has_inputs);

}  // namespace weir::editor
