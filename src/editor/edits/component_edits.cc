#include <fmt/core.h>

#include <set>

#include "base/text.h"
#include "editor/edits/flow_editor.h"
#include "graph/variable_declarations.h"

namespace weir::editor {
namespace {

void FindVariables(const Value& value, std::set<std::string>& names) {
  for (const Value& item : value.items) FindVariables(item, names);
  const std::string& text = value.text;
  if (text.starts_with("params.")) names.insert(text.substr(text.find('.') + 1));
  for (std::string& name : lang::VariablesIn(text)) names.insert(std::move(name));
}

// The declaration of a parameter that takes this variable.
Value ParameterFor(const Value& variable) {
  const Value declaration = graph::FullDeclaration(variable);
  Value parameter;
  parameter.Put("type") = declaration["type"];
  parameter.Put("default") = declaration["default"];
  return parameter;
}

// The name of a port for a wire: the one that it has already, or else a new one.
std::string PortFor(const std::string& wire, Value& ports, const std::vector<std::string>& taken) {
  for (size_t i = 0; i < ports.keys.size(); ++i) {
    if (ports.items[i].text == wire) return ports.keys[i].text;
  }
  std::string name = ReplaceAll(ReplaceAll(wire, ".", "_"), "/", "_");
  while (ports.Find(name) != nullptr || Contains(taken, name)) name += "_";
  ports.Put(name) = Value::Text(wire);
  return name;
}

}  // namespace

void FlowEditor::MakeComponent(const Value& edit) {
  const std::string name = RequireName(edit, "name");
  if (draft_.Text(ComponentFile(name)))
    throw Error::Refused(fmt::format("there is a component '{}' already", name));
  if (edit["nodes"].items.empty()) throw Error::Refused("a component needs nodes");
  CanvasFile canvas_file = Open(ParentOf(edit["nodes"].items[0].text));
  std::vector<std::string> ids;
  for (const Value& entry : canvas_file.Entries()) {
    if (std::ranges::count(edit["nodes"].items, canvas_file.prefix + entry["id"].text,
                           &Value::text) > 0)
      ids.push_back(entry["id"].text);
  }
  if (ids.size() != edit["nodes"].items.size())
    throw Error::Refused("the nodes must be on one canvas");
  const std::string id = FreeName(canvas_file, name);
  // A name means something else inside the component, so each wire that crosses is written down.
  const graph::Flow before = Load();
  for (const graph::Node& node : before.nodes) {
    if (node.scope == canvas_file.prefix)
      WriteWires(canvas_file, node, Contains(ids, node.arguments.name) ? nullptr : &ids);
  }
  SpellOutSlotsFrom(canvas_file, ids);
  std::vector<store::NodeRename> renames;
  for (const std::string& moved : ids) renames.push_back({moved, id + "/" + moved});
  FollowRenames(canvas_file, renames);
  Value use;
  use.Put("id") = Value::Text(id);
  use.Put("component") = Value::Text(name);
  YamlEditor inside = MoveInto(canvas_file, ids, ComponentFile(name), use);

  Value outputs;
  for (const YamlPath& place : canvas_file.References()) {
    const std::string wire = canvas_file.yaml.At(place).text;
    if (Contains(ids, NodeOf(wire)))
      canvas_file.yaml.Set(place, Value::Text(id + "." + PortFor(wire, outputs, {})));
  }
  for (const graph::Node& node : before.nodes) {
    const bool is_end =
        node.children.empty() && node.definition != nullptr && !node.outputs().empty();
    if (is_end &&
        ParentOf(node.id) + "/" == (canvas_file.prefix.empty() ? "/" : canvas_file.prefix) &&
        Contains(ids, LocalId(node.id))) {
      PortFor(LocalId(node.id), outputs, {});
    }
  }
  inside.Set({"outputs"}, outputs);
  canvas_file.yaml.Append({"nodes"}, use);
  draft_.Put(inside.name(), inside.text());
  canvas_file.Keep();
  for (const std::string& moved : ids) {
    const auto position = PositionsOn(canvas_file).extract(moved);
    if (!position) continue;
    layout_.value()[inside.name()][moved] = position.mapped();
    PositionsOn(canvas_file).emplace(id, position.mapped());
  }
  added_.push_back(canvas_file.prefix + id);
}

// The entries keep their text, and their code stays where it is. What they take from outside
// becomes the component's inputs and parameters, which `use` is given.
YamlEditor FlowEditor::MoveInto(CanvasFile& canvas_file, const std::vector<std::string>& ids,
                                const std::string& file, Value& use) {
  std::string text = "nodes:\n";
  for (const std::string& id : ids) {
    const YamlPath entry = canvas_file.Entry(id);
    const std::string code = canvas_file.CodeOf(canvas_file.yaml.At(entry));
    canvas_file.Pin(entry);
    canvas_file.SpellOutSlots(entry);
    if (!code.empty()) canvas_file.yaml.Set(entry / "source", Value::Text(code));
    text += canvas_file.yaml.Cut(entry);
  }
  YamlEditor inside(file, text);
  Value inputs;
  std::set<std::string> variables;
  for (size_t i = 0; i < ids.size(); ++i) {
    const YamlPath path = {"nodes", std::to_string(i)};
    const Value entry = inside.At(path);

    for (const Value& slot : entry["in"].keys) {
      const std::string& wire = entry["in"][slot.text].text;
      if (wire.empty() || wire.starts_with("params.") || Contains(ids, NodeOf(wire))) continue;
      inside.Set(path / "in" / slot.text, Value::Text(PortFor(wire, inputs, ids)));
    }
    FindVariables(entry, variables);
  }
  if (!inputs.IsNull()) inside.Set({"inputs"}, Value::List(inputs.keys));
  use.Put("in") = inputs;
  for (const std::string& name : variables) {
    const Value& variable = canvas_file.yaml.At({canvas_file.VariablesKey(), name});
    if (variable.IsNull()) continue;
    inside.Set({"params", name}, ParameterFor(variable));
    use.Put("params").Put(name) = Value::Text("{{ var." + name + " }}");
  }
  return inside;
}

}  // namespace weir::editor
