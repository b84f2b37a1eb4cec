#pragma once

#include <optional>
#include <string>
#include <vector>

#include "editor/edits/canvas_file.h"
#include "editor/edits/layout.h"
#include "graph/flow.h"
#include "store/node_names.h"

namespace weir::editor {

// All that it takes to add a node's like to any canvas, also once the node is gone.
struct CopiedNode {
  std::string entry;                // As YAML.
  std::optional<std::string> code;  // If it has a file of its own.
};

// Makes the changes of a canvas in a draft of the project's files.
class FlowEditor {
 public:
  FlowEditor(Draft& draft, graph::FlowOptions options);

  // `edit` is a map with an `op`, as api/openapi.yaml describes it. Throws a refusal.
  void Apply(const Value& edit);
  // Puts the positions into the draft. Returns the ids of the new nodes.
  std::vector<std::string> Finish();
  // Each full id that the edits have changed, in their order.
  const std::vector<store::NodeRename>& renamed() const { return renamed_; }

  // For the edit `paste`. It changes nothing.
  std::vector<CopiedNode> Copy(const std::vector<std::string>& ids);

 private:
  // What a node is and where, in graph_edits.cc.
  void AddNode(const Value& edit);
  // Refuses the last `count` new nodes if they use what does not exist, or are inside themselves.
  void CheckAdded(size_t count);
  void RemoveNode(const Value& edit);
  void RenameNode(const Value& edit);
  void Move(const Value& edit);
  void Connect(const Value& edit);
  void SetOutput(const Value& edit);
  // A wire without an output's name means the first output.
  void CheckOutputCanGo(const CanvasFile& component, const std::string& name);
  // Its code and values, in node_edits.cc.
  void SetParameter(const Value& edit);
  void SetNode(const Value& edit);
  void OwnCode(const Value& edit);
  void LinkTemplate(const Value& edit);
  void SetVariable(const Value& edit);
  void SetExtensions(const Value& edit);
  // In table_settings.cc.
  void SetTable(const Value& edit);
  // In copied_nodes.cc.
  void Paste(const Value& edit);
  // What goes with an id, in node_renames.cc. FollowRenames comes before the file is kept.
  void FollowRenames(const CanvasFile& canvas_file, const std::vector<store::NodeRename>& in_file);
  void RenameInUnitTests(const store::NodeRename& rename);
  // What the full ids of its nodes start with, for each use of the file.
  std::vector<std::string> PrefixesOf(const CanvasFile& canvas_file);
  bool WasUsed(const std::vector<std::string>& prefixes, const std::string& name) const;
  // In component_edits.cc.
  void MakeComponent(const Value& edit);
  static YamlEditor MoveInto(CanvasFile& canvas_file, const std::vector<std::string>& ids,
                             const std::string& file, Value& use);

  CanvasFile Open(const std::string& parent) { return {draft_, file_, parent}; }
  // As the draft has it now, whatever its problems.
  graph::Flow Load(Problems& problems);
  graph::Flow Load();
  std::map<std::string, Point>& PositionsOn(const CanvasFile& canvas_file);
  // `stem`, or that with a number, such that no node has the name and no file the node's code.
  // Nor is it a deleted node's, whose results and log wait for an undo.
  std::string FreeName(const CanvasFile& canvas_file, const std::string& stem,
                       const std::string& kind = {});
  // The text of a wire from a node's output or a component's input.
  Value WireFrom(const CanvasFile& canvas_file, const Value& source);
  // Removes a file of code that no node runs any more.
  void DropIfUnused(const std::string& code);

  Draft& draft_;
  graph::FlowOptions options_;
  std::string file_;
  std::optional<Layout> layout_;
  std::map<std::string, std::string> files_;  // Of the canvases that had moves, by parent.
  std::vector<std::string> added_;
  std::vector<store::NodeRename> renamed_;
};

bool IsUnitTestFile(const std::string& path);
// Of its nodes and of its uses of components.
std::vector<std::string> IdsOf(const graph::Flow& flow);
Point ReadPoint(const Value& position);

// A field of an edit that must name something.
std::string RequireName(const Value& edit, const char* key);
// What a form sent, as a person would have written it for this type. What does not fit the type is
// kept as it is, and reported where it stands.
Value AsWritten(Value value, Value::Kind kind, bool is_list);
// Sets a key, and removes its map too once that is empty.
void SetInMap(YamlEditor& yaml, const YamlPath& map, const std::string& key, Value value);

}  // namespace weir::editor
