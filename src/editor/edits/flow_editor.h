#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/flow_session.h"
#include "editor/edits/canvas_file.h"
#include "editor/edits/layout.h"
#include "editor/edits/sql_renames.h"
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
  FlowEditor(Draft& draft, graph::FlowOptions options, exec::WorkerPool& pool);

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
  void SetDiscovery(const Value& edit);
  // What is said of it, in note_edits.cc. That goes into its own SQL, unless its entry has it.
  void SetColumn(const Value& edit);
  void SetNote(const Value& edit);
  // Whether it runs SQL that no other entry runs.
  static bool HasOwnSql(const graph::Flow& flow, const graph::Node* node, const Value& entry);

  // In table_settings.cc.
  void SetTable(const Value& edit);
  // In copied_nodes.cc.
  void Paste(const Value& edit);
  void RenameResultOfCopy(const std::string& id, const std::string& original);
  // What goes with an id, in node_renames.cc. FollowRenames comes before the file is kept.
  void FollowRenames(const CanvasFile& canvas_file, const std::vector<store::NodeRename>& in_file);
  void RenameInUnitTests(const store::NodeRename& rename);
  // Has the SQL and the rules that name the node use its new name. Returns the entries whose code
  // cannot follow, and that therefore need a wire.
  std::vector<std::string> RenameInCode(const graph::Flow& flow, const std::string& id,
                                        const std::string& name);
  void RenameSlot(const graph::Node& reader, const std::string& from, const std::string& to);
  void MoveCode(CanvasFile& canvas_file, const std::string& code, const std::string& name);
  // What the full ids of its nodes start with, for each use of the file.
  std::vector<std::string> PrefixesOf(const CanvasFile& canvas_file);
  bool WasUsed(const std::vector<std::string>& prefixes, const std::string& name) const;
  // In component_edits.cc.
  void MakeComponent(const Value& edit);
  static YamlEditor MoveInto(CanvasFile& canvas_file, const std::vector<std::string>& ids,
                             const std::string& file, Value& use);

  CanvasFile Open(const std::string& parent);
  // Takes out the entries that an edit has listed and given no setting, and the flow's file if that
  // leaves a new one with nothing to say.
  void DropNeedlessEntries(const std::vector<std::string>& listed_before);
  // Writes the node's inferred wires into its entry: all of them, or those from the nodes `from`.
  static void WriteWires(CanvasFile& canvas_file, const graph::Node& node,
                         const std::vector<std::string>* from = nullptr);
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
  commands::WiredFlows flows_;
  std::optional<Layout> layout_;
  std::map<std::string, std::string> files_;  // Of the canvases that had moves, by parent.
  std::vector<std::string> added_;
  std::vector<store::NodeRename> renamed_;
};

bool IsUnitTestFile(const std::string& path);
// The node of this id, or the first of the entry with for_each. Null unless it has code.
const graph::Node* FindCoded(const graph::Flow& flow, const std::string& id);
// The entries that run it.
size_t CountUsers(const graph::Flow& flow, const lang::Definition* definition);
// Of its nodes and of its uses of components.
std::vector<std::string> IdsOf(const graph::Flow& flow);
Point ReadPoint(const Value& position);

// A field of an edit that must name something.
std::string RequireName(const Value& edit, const char* key);
std::string RequireName(const std::string& name);
// What a form sent, as a person would have written it for this type. What does not fit the type is
// kept as it is, and reported where it stands.
Value AsWritten(Value value, Value::Kind kind, bool is_list);
// Sets a key, and removes its map too once that is empty.
void SetInMap(YamlEditor& yaml, const YamlPath& map, const std::string& key, Value value);

}  // namespace weir::editor
