#include "editor/edits/flow_editor.h"

#include <fmt/core.h>

#include "base/text.h"
#include "graph/graph.h"
#include "load/load_flow.h"

namespace weir::editor {

std::string RequireName(const Value& edit, const char* key) {
  const std::string& name = edit[key].text;
  if (graph::IsId(name)) return name;
  throw Error::Refused(fmt::format("'{}' cannot be a name", name),
                       "use letters, digits, underscores and hyphens");
}

void SetInMap(YamlEditor& yaml, const YamlPath& map, const std::string& key, Value value) {
  const std::vector<Value>& keys = yaml.At(map).keys;
  // In one step, which leaves its comments at the margin of the map's own key.
  if (value.IsNull() && keys.size() == 1 && keys[0].text == key) return yaml.Set(map, {});
  yaml.Set(map / key, std::move(value));
  if (yaml.At(map).IsMap() && yaml.At(map).keys.empty()) yaml.Set(map, {});
}

FlowEditor::FlowEditor(Draft& draft, graph::FlowOptions options)
    : draft_(draft), options_(std::move(options)), file_(load::FindFlowFile(options_.path).name) {}

void FlowEditor::Apply(const Value& edit) {
  static const std::map<std::string, void (FlowEditor::*)(const Value&)> operations = {
      {"add_node", &FlowEditor::AddNode},
      {"paste", &FlowEditor::Paste},
      {"remove_node", &FlowEditor::RemoveNode},
      {"rename_node", &FlowEditor::RenameNode},
      {"move", &FlowEditor::Move},
      {"connect", &FlowEditor::Connect},
      {"set_output", &FlowEditor::SetOutput},
      {"set_param", &FlowEditor::SetParameter},
      {"set_node", &FlowEditor::SetNode},
      {"set_table", &FlowEditor::SetTable},
      {"own_code", &FlowEditor::OwnCode},
      {"link_template", &FlowEditor::LinkTemplate},
      {"set_variable", &FlowEditor::SetVariable},
      {"set_extensions", &FlowEditor::SetExtensions},
      {"make_component", &FlowEditor::MakeComponent}};
  const auto operation = operations.find(edit["op"].text);
  if (operation == operations.end())
    throw Error::Refused(fmt::format("unknown op '{}'", edit["op"].text));
  (this->*operation->second)(edit);
}

std::vector<std::string> FlowEditor::Finish() {
  if (layout_ &&
      WriteLayout(*layout_) != WriteLayout(ReadLayout(draft_.Text(graph::kLayoutFile)))) {
    draft_.Put(graph::kLayoutFile, WriteLayout(*layout_));
  }
  return added_;
}

graph::Flow FlowEditor::Load(Problems& problems) {
  options_.unsaved = draft_.Changed();
  return load::LoadFlow(options_, problems);
}

graph::Flow FlowEditor::Load() {
  Problems unused;
  return Load(unused);
}

std::map<std::string, Point>& FlowEditor::PositionsOn(const CanvasFile& canvas_file) {
  if (!layout_) layout_ = ReadLayout(draft_.Text(graph::kLayoutFile));
  return layout_.value()[canvas_file.yaml.name()];
}

std::string FlowEditor::FreeName(const CanvasFile& canvas_file, const std::string& stem,
                                 const std::string& kind) {
  const std::vector<std::string> prefixes = PrefixesOf(canvas_file);
  const auto is_taken = [&](const std::string& name) {
    return canvas_file.IsTaken(name) || draft_.Text(canvas_file.DefaultCode(name, kind)) ||
           WasUsed(prefixes, name);
  };
  std::string name = stem;
  for (int number = 2; is_taken(name); ++number) name = fmt::format("{}_{}", stem, number);
  return name;
}

Value FlowEditor::WireFrom(const CanvasFile& canvas_file, const Value& source) {
  if (source.IsNull()) return {};
  const std::string& output = source["output"].text;
  const std::string& id = source["node"].text;
  if (id.empty() && canvas_file.IsInput(output)) return Value::Text(output);
  if (id != canvas_file.prefix + LocalId(id))
    throw Error::Refused("a wire joins nodes of one canvas");
  const graph::Flow flow = Load();
  Problems problems;
  const std::optional<graph::OutputRef> from =
      graph::NodeIndex(flow).FindOutput(Value::Text(id + "." + output), problems);
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
  // Without its name, the wire outlives a change to the name of the only output.
  const bool is_only =
      from && flow.nodes[from->node].id == id && flow.nodes[from->node].outputs().size() == 1;
  return Value::Text(LocalId(id) + (is_only ? "" : "." + output));
}

void FlowEditor::DropIfUnused(const std::string& code) {
  if (code.empty() || LeavesFolder(code) || !draft_.Text(code)) return;
  if (code.starts_with("templates/") || Contains(Load().sources.Names(), code)) return;
  // Another flow of this folder, or a component that is not in use, may name it.
  for (const char* pattern : {"*.yaml", "*.yml", "*.json", "components/*.yaml"}) {
    for (const std::string& other : Glob(draft_.folder(), pattern)) {
      const std::string stem = weir::NameOf(code).substr(0, weir::NameOf(code).rfind('.'));
      const bool is_loaded = other == file_ || other == graph::kLayoutFile ||
                             ComponentFile(weir::NameOf(FolderOf(code))) == other;
      if (!is_loaded && draft_.Text(other).value_or("").find(stem) != std::string::npos) return;
    }
  }
  draft_.Put(code, std::nullopt);
}

}  // namespace weir::editor
