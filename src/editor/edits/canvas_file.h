#pragma once

#include <string>
#include <vector>

#include "editor/edits/draft.h"
#include "editor/edits/yaml_editor.h"

namespace weir::editor {

// The YAML behind one canvas: the flow's file, or a component's as one of its uses sees it.
class CanvasFile {
 public:
  // `parent` is the full id of a component's use, or empty.
  CanvasFile(Draft& draft, const std::string& flow_file, const std::string& parent);

  // These take an id in this file. `Find` gives an empty path for none, and `Entry` refuses.
  YamlPath Find(const std::string& id) const;
  YamlPath Entry(const std::string& id) const;
  // Whether a node or an input has this name, in any letter case.
  bool IsTaken(const std::string& name) const;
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
  Draft& draft_;
  std::string code_folder_ = "nodes";
};

std::string ComponentFile(const std::string& name);
// The two halves of a full id.
std::string ParentOf(const std::string& id);
std::string LocalId(const std::string& id);
// The node of `node`, `node.output` or `node/inner`.
std::string NodeOf(const std::string& reference);

// Changes with the flow's file and with every component.
std::string GraphVersion(Draft& draft, const std::string& flow_file);

}  // namespace weir::editor
