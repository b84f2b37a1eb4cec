#include "editor/edits/flow_editor.h"

#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "commands/node_mentions.h"
#include "graph/graph.h"
#include "load/load_flow.h"

namespace weir::editor {

std::string RequireName(const Value& edit, const char* key) {
  return RequireName(edit[key].text);
}

std::string RequireName(const std::string& name) {
  if (graph::IsId(name)) return name;
  throw Error::Refused(fmt::format("'{}' cannot be a name", name),
                       "use letters, digits, underscores and hyphens");
}

const graph::Node* FindCoded(const graph::Flow& flow, const std::string& id) {
  const auto node = std::ranges::find_if(flow.nodes, [&](const graph::Node& it) {
    return it.id == id || it.scope + it.arguments.name == id;
  });
  return node != flow.nodes.end() && node->definition != nullptr ? &*node : nullptr;
}

size_t CountUsers(const graph::Flow& flow, const lang::Definition* definition) {
  std::set<std::string> entries;
  for (const graph::Node& node : flow.nodes) {
    if (node.definition != nullptr && node.definition->file->name == definition->file->name)
      entries.insert(node.scope + node.arguments.name);
  }
  return entries.size();
}

void SetInMap(YamlEditor& yaml, const YamlPath& map, const std::string& key, Value value) {
  const std::vector<Value>& keys = yaml.At(map).keys;
  // In one step, which leaves its comments at the margin of the map's own key.
  if (value.IsNull() && keys.size() == 1 && keys[0].text == key) return yaml.Set(map, {});
  yaml.Set(map / key, std::move(value));
  if (yaml.At(map).IsMap() && yaml.At(map).keys.empty()) yaml.Set(map, {});
}

FlowEditor::FlowEditor(Draft& draft, graph::FlowOptions options, exec::WorkerPool& pool)
    : draft_(draft),
      options_(std::move(options)),
      file_(load::FindFlowFile(options_.path).name),
      flows_(&pool) {}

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
      {"set_column", &FlowEditor::SetColumn},
      {"set_discovery", &FlowEditor::SetDiscovery},
      {"own_code", &FlowEditor::OwnCode},
      {"link_template", &FlowEditor::LinkTemplate},
      {"set_variable", &FlowEditor::SetVariable},
      {"set_extensions", &FlowEditor::SetExtensions},
      {"make_component", &FlowEditor::MakeComponent}};
  const auto operation = operations.find(edit["op"].text);
  if (operation == operations.end())
    throw Error::Refused(fmt::format("unknown op '{}'", edit["op"].text));
  if (operation->first == "move") return Move(edit);
  std::vector<std::string> listed;
  const CanvasFile before(draft_, file_, "");
  for (const Value& entry : before.Entries()) listed.push_back(entry["id"].text);
  Value aimed = edit;
  // An edit of one node of a for_each is an edit of its entry.
  if (Contains(edit["node"].text, '/'))
    aimed.Put("node").text = commands::EntryIdOf(Load(), edit["node"].text);
  (this->*operation->second)(aimed);
  DropNeedlessEntries(listed);
}

CanvasFile FlowEditor::Open(const std::string& parent) {
  CanvasFile canvas_file(draft_, file_, parent);
  if (parent.empty() && canvas_file.yaml.root().Find("discover") != nullptr)
    canvas_file.Discover(Load());
  return canvas_file;
}

void FlowEditor::DropNeedlessEntries(const std::vector<std::string>& listed_before) {
  CanvasFile flow = Open("");
  if (!flow.Discovers() || !draft_.Text(file_)) return;
  for (const Value& entry : flow.Entries()) {
    const std::string& id = entry["id"].text;
    const bool is_bare =
        entry.keys.size() == 1 ||
        (entry.keys.size() == 2 && lang::FindLanguage(entry["kind"].text) != nullptr);
    if (is_bare && !flow.IsUnlisted(id) && !Contains(listed_before, id))
      flow.yaml.Set(flow.Find(id), {});
  }
  if (flow.yaml.root()["nodes"].items.empty()) flow.yaml.Set({"nodes"}, {});
  flow.Keep();
  if (flow.yaml.text() == kImpliedFlow && !StatFile(JoinPath(draft_.folder(), file_)))
    draft_.Put(file_, std::nullopt);
}

void FlowEditor::WriteWires(CanvasFile& canvas_file, const graph::Node& node,
                            const std::vector<std::string>* from) {
  for (const size_t input : node.inferred) {
    const std::string& slot = node.arguments.inputs[input];
    const auto is_it = [&](const std::string& id) { return SameWord(id, slot); };
    if (from != nullptr && std::ranges::none_of(*from, is_it)) continue;
    const YamlPath entry = canvas_file.Entry(node.arguments.name);
    canvas_file.SpellOutSlots(entry);
    const std::string wire =
        canvas_file.IsInput(slot) ? slot : node.wires[input].text.substr(node.scope.size());
    canvas_file.yaml.Set(entry / "in" / slot, Value::Text(wire));
  }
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
  return flows_.Load(options_, problems);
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
  const graph::Node* first = FindCoded(flow, id);
  Problems problems;
  const std::optional<graph::OutputRef> from = graph::NodeIndex(flow).FindOutput(
      Value::Text((first != nullptr ? first->id : id) + "." + output), problems);
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
  // Without its name, the wire outlives a change to the name of the only output.
  const bool is_only = from && first != nullptr && first->outputs().size() == 1;
  return Value::Text(LocalId(id) + (is_only ? "" : "." + output));
}

void FlowEditor::DropIfUnused(const std::string& code) {
  if (code.empty() || LeavesFolder(code) || !draft_.Text(code)) return;
  const graph::Flow flow = Load();
  const CanvasFile own = Open("");
  // That it is found as a node by itself is no use of it.
  const auto runs_it = [&](const graph::Node& node) {
    return node.Path() == code && !own.IsUnlisted(node.id);
  };
  if (code.starts_with("templates/") || std::ranges::any_of(flow.nodes, runs_it)) return;
  // Another flow of this folder, or a component that is not in use, may name it.
  for (const char* pattern : {"*.yaml", "*.yml", "*.json", "components/*.yaml"}) {
    for (const std::string& other : Glob(draft_.folder(), pattern)) {
      const std::string stem = weir::NameOf(code).substr(0, weir::NameOf(code).rfind('.'));
      const bool is_loaded = other == file_ || other == graph::kLayoutFile ||
                             ComponentFile(weir::NameOf(FolderOf(code))) == other;
      if (!is_loaded && !flow.found &&
          draft_.Text(other).value_or("").find(stem) != std::string::npos)
        return;
    }
  }
  draft_.Put(code, std::nullopt);
}

}  // namespace weir::editor
