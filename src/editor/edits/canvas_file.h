#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/text.h"
#include "editor/edits/draft.h"
#include "editor/edits/yaml_editor.h"
#include "graph/flow.h"

namespace weir::editor {

// What a folder without a flow's file would say in one.
constexpr const char* kImpliedFlow = "discover: true\n";

// The YAML behind one canvas: the flow's file, or a component's as one of its uses sees it.
class CanvasFile {
 public:
  // `parent` is the full id of a component's use, or empty.
  CanvasFile(Draft& draft, const std::string& flow_file, const std::string& parent);
  // Has it know the nodes that the flow finds by their files, if it is the flow's own.
  void Discover(const graph::Flow& flow);

  // The entries of `nodes`, and one that has only an id for each node that none of them lists.
  std::vector<Value> Entries() const;
  Value EntryOf(const std::string& id) const;
  bool IsUnlisted(const std::string& id) const { return Contains(unlisted_, id); }
  bool Discovers() const { return found_.has_value(); }

  // These take an id in this file. `Find` gives an empty path for none. `Entry` lists a node that
  // has none yet, and refuses an unknown id.
  YamlPath Find(const std::string& id) const;
  YamlPath Entry(const std::string& id);
  // Whether a node or an input has this name, in any letter case.
  bool IsTaken(const std::string& name) const;
  // As it is written, or as the file that was found for it says: sql, source or a language.
  std::string KindOf(const Value& entry) const;
  // The data file that an entry of the kind source loads.
  Value PathOf(const Value& entry) const;
  // Writes into the entry what its found file has said, so that it no longer depends on its id.
  void Pin(const YamlPath& entry);
  // Writes an `in` that is a list as the mapping that it is short for.
  void SpellOutSlots(const YamlPath& entry);
  // The file that an entry runs; empty for a template, a source and a component.
  std::string CodeOf(const Value& entry) const;
  std::string DefaultCode(const std::string& id, const std::string& kind) const;

  // Every place that holds `node` or `node.output`.
  std::vector<YamlPath> References() const;
  // "variables" or "params", as the file has it.
  std::string VariablesKey() const;
  bool IsInput(const std::string& name) const;

  // Puts the text into the draft.
  void Keep() { draft_.Put(yaml.name(), yaml.text()); }

  YamlEditor yaml;
  std::string prefix;  // Of the full ids of its nodes.

 private:
  // Empty unless the entry leaves it to its id what it runs, and such a file is there.
  std::string FoundFor(const Value& entry) const;

  Draft& draft_;
  std::string code_folder_ = "nodes";
  std::optional<graph::FoundFiles> found_;
  std::vector<std::string> unlisted_;
};

// Its `in`, as a mapping.
Value SlotsOf(const Value& entry);
std::string ComponentFile(const std::string& name);
// SpellOutSlots for each entry that has a wire from one of these nodes.
void SpellOutSlotsFrom(CanvasFile& canvas_file, const std::vector<std::string>& ids);
// The two halves of a full id.
std::string ParentOf(const std::string& id);
std::string LocalId(const std::string& id);
// The node of `node`, `node.output` or `node/inner`.
std::string NodeOf(const std::string& reference);

// Changes with the flow's file and with every component.
std::string GraphVersion(Draft& draft, const std::string& flow_file);

}  // namespace weir::editor
