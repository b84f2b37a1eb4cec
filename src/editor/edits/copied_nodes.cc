#include <fmt/core.h>

#include "base/text.h"
#include "editor/edits/flow_editor.h"
#include "editor/edits/yaml_text.h"
#include "graph/compile_node.h"
#include "graph/flow.h"

namespace weir::editor {
namespace {

// Without the number that an earlier copy was given, so that a copy of `a_2` is `a_3`.
std::string StemOfCopy(const std::string& id) {
  constexpr size_t kMostDigits = 2;
  const size_t last = id.find_last_not_of("0123456789");
  const bool is_numbered = last != std::string::npos && last > 0 && id[last] == '_' &&
                           last + 1 < id.size() && id.size() - last - 1 <= kMostDigits;
  return is_numbered ? id.substr(0, last) : id;
}

Value ReadCopiedEntry(const Value& copied) {
  const YamlEditor yaml("the copied node", copied["entry"].text);
  RequireName(yaml.root(), "id");
  return yaml.root();
}

// `names` has the new id of each copied node.
Value SlotsOfCopy(const Value& slots, const std::map<std::string, std::string>& names,
                  const CanvasFile& canvas_file) {
  Value kept;
  for (const Value& slot : slots.keys) {
    const std::string& wire = slots[slot.text].text;
    const auto copy = wire.starts_with("params.") ? names.end() : names.find(NodeOf(wire));
    if (copy != names.end()) {
      kept.Put(slot.text) = Value::Text(copy->second + wire.substr(copy->first.size()));
    } else if (wire.starts_with("params.") || canvas_file.IsInput(wire) ||
               canvas_file.IsTaken(NodeOf(wire))) {
      kept.Put(slot.text) = Value::Text(wire);
    }
  }
  return kept;
}

}  // namespace

std::vector<CopiedNode> FlowEditor::Copy(const std::vector<std::string>& ids) {
  if (ids.empty()) return {};
  CanvasFile canvas_file = Open(ParentOf(ids[0]));  // It is changed, but not kept.
  std::vector<std::string> names;
  for (const std::string& id : ids) names.push_back(LocalId(id));
  const graph::Flow flow = Load();
  std::vector<CopiedNode> copies;
  for (const std::string& id : ids) {
    if (id != canvas_file.prefix + LocalId(id))
      throw Error::Refused("the nodes must be on one canvas");
    const YamlPath path = canvas_file.Entry(LocalId(id));
    const graph::Node* node = FindCoded(flow, id);
    canvas_file.Pin(path);
    canvas_file.SpellOutSlots(path);
    if (node != nullptr)
      WriteWires(canvas_file, *node, node->definition->language != nullptr ? nullptr : &names);
    const Value& entry = canvas_file.yaml.At(path);
    CopiedNode& copy = copies.emplace_back(CopiedNode{InlineYaml(entry)});
    if (!canvas_file.CodeOf(entry).empty() && node != nullptr)
      copy.code = node->definition->file->text;
  }
  return copies;
}

void FlowEditor::Paste(const Value& edit) {
  CanvasFile canvas_file = Open(edit["parent"].text);
  const CanvasFile before = Open(edit["parent"].text);
  const std::vector<Value>& copies = edit["nodes"].items;
  std::vector<Value> entries;
  std::map<std::string, std::string> names;
  for (const Value& copied : copies) {
    Value entry = entries.emplace_back(ReadCopiedEntry(copied));
    const std::string id = entry["id"].text;
    const std::string kind = entry["kind"].text;
    if (names.contains(id)) throw Error::Refused(fmt::format("'{}' is pasted twice", id));
    const std::string name = names[id] =
        FreeName(canvas_file, canvas_file.IsTaken(id) ? StemOfCopy(id) : id, kind);
    entry.Put("id") = Value::Text(name);
    if (const Value* code = copied.Find("code")) {
      entry.Put("source") = {};
      draft_.Put(canvas_file.DefaultCode(name, kind), code->text);
    }
    canvas_file.yaml.Append({"nodes"}, entry);
    if (const Value* position = copied.Find("position"))
      PositionsOn(canvas_file)[name] = ReadPoint(*position);
    added_.push_back(canvas_file.prefix + name);
  }
  for (const Value& entry : entries) {
    canvas_file.yaml.Set(canvas_file.Entry(names[entry["id"].text]) / "in",
                         SlotsOfCopy(entry["in"], names, before));
  }
  canvas_file.Keep();
  for (const auto& [id, name] : names) RenameResultOfCopy(canvas_file.prefix + name, id);
  CheckAdded(copies.size());
}

// Its checks would otherwise read the node that it was copied from.
void FlowEditor::RenameResultOfCopy(const std::string& id, const std::string& original) {
  const graph::Flow flow = Load();
  const graph::Node* copy = FindCoded(flow, id);
  if (copy == nullptr || copy->built_in || !copy->definition->plain || LocalId(id) == original)
    return;
  graph::Node as_it_was = *copy;
  as_it_was.arguments.name = original;
  Problems unused;
  graph::CompileNode(flow, flow.variables, as_it_was, unused);
  CodeRenamer renamer(flows_, flow, original, LocalId(id));
  renamer.RenameOwnResult(as_it_was);
  renamer.PutInto(draft_);
}

}  // namespace weir::editor
