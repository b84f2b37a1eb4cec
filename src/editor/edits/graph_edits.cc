#include <fmt/core.h>

#include <cmath>
#include <span>

#include "base/text.h"
#include "editor/edits/flow_editor.h"

namespace weir::editor {
namespace {

constexpr const char* kNewCode =
    "-- @input source\n-- @output result\nSELECT * FROM {{ source }};\n";

void RefuseAny(const Problems& problems, std::string_view codes, size_t known = 0) {
  std::vector<Diagnostic> found = problems.Sorted();
  std::erase_if(found, [&](const Diagnostic& problem) { return !IsOneOf(problem.code, codes); });
  if (found.size() > known) throw Error::Refused(found.back().message, found.back().hint);
}

size_t Count(const Problems& problems, const std::string& code) {
  return static_cast<size_t>(std::ranges::count(problems.Sorted(), code, &Diagnostic::code));
}

}  // namespace

Point ReadPoint(const Value& position) {
  const auto coordinate = [&](const char* key) {
    const double number = std::strtod(position[key].text.c_str(), nullptr);
    if (position[key].kind != Value::Kind::kNumber || std::abs(number) > 1e9) {
      throw Error::Refused("a position is the numbers x and y");
    }
    return std::round(number) + 0.0;  // Never -0.
  };
  return {coordinate("x"), coordinate("y")};
}

void FlowEditor::AddNode(const Value& edit) {
  CanvasFile canvas_file = Open(edit["parent"].text);
  const char* uses = edit.Find("template") != nullptr    ? "template"
                     : edit.Find("component") != nullptr ? "component"
                                                         : nullptr;
  const std::string kind = edit.Find("language") != nullptr ? edit["language"].text : "sql";
  const lang::Language* language = lang::FindLanguage(kind);
  if (kind != "sql" && (language == nullptr || uses != nullptr))
    throw Error::Refused(
        "a language is python, r or javascript, and goes with no template or component");
  const std::string id =
      FreeName(canvas_file, uses != nullptr ? RequireName(edit, uses) : kind, kind);
  Value entry;
  entry.Put("id") = Value::Text(id);
  if (uses != nullptr) {
    entry.Put(uses) = edit[uses];
  } else {
    if (language != nullptr) entry.Put("kind") = Value::Text(kind);
    draft_.Put(canvas_file.DefaultCode(id, kind),
               std::string(language != nullptr ? language->first_code : kNewCode));
  }
  if (!edit["params"].keys.empty()) entry.Put("params") = edit["params"];
  canvas_file.yaml.Append({"nodes"}, entry);
  canvas_file.Keep();
  if (const Value* position = edit.Find("position"))
    PositionsOn(canvas_file)[id] = ReadPoint(*position);
  added_.push_back(canvas_file.prefix + id);
  CheckAdded(1);
}

void FlowEditor::CheckAdded(size_t count) {
  Problems all;
  Load(all);
  Problems own;
  for (const Diagnostic& problem : all.all()) {
    for (const std::string& id : std::span(added_).last(count)) {
      if ((problem.node + "/").starts_with(id + "/")) own.Add(problem);
    }
  }
  RefuseAny(own, "unknown-template unknown-component cycle");
}

void FlowEditor::RemoveNode(const Value& edit) {
  const std::string id = LocalId(edit["node"].text);
  CanvasFile canvas_file = Open(ParentOf(edit["node"].text));
  const Value entry = canvas_file.EntryOf(id);
  const std::string code = canvas_file.CodeOf(entry);
  if (canvas_file.IsUnlisted(id) && code.empty()) {
    throw Error::Refused(fmt::format("'{}' is a node because another one names its file, {}", id,
                                     canvas_file.PathOf(entry).text),
                         "it goes when no node names it");
  }
  SpellOutSlotsFrom(canvas_file, {id});
  for (const YamlPath& place : canvas_file.References()) {
    if (NodeOf(canvas_file.yaml.At(place).text) != id) continue;
    if (place[0] == "publish") {
      throw Error::Refused(fmt::format("'{}' is published as the table '{}'", id, place.back()),
                           "first remove that table under publish: in " + file_);
    }
    if (place[0] == canvas_file.VariablesKey()) {
      throw Error::Refused(fmt::format("the variable '{}' is computed from '{}'", place[1], id),
                           "first change that variable");
    }
    if (place[0] == "outputs") CheckOutputCanGo(canvas_file, place.back());
    SetInMap(canvas_file.yaml, {place.begin(), place.end() - 1}, place.back(), {});
  }
  canvas_file.yaml.Set(canvas_file.Entry(id), {});
  canvas_file.Keep();
  PositionsOn(canvas_file).erase(id);
  DropIfUnused(code);
}

void FlowEditor::Move(const Value& edit) {
  const std::string& id = edit["node"].text;
  if (!layout_) layout_ = ReadLayout(draft_.Text(graph::kLayoutFile));
  // Laying out a large canvas must not parse its file for each node.
  const auto [canvas_file, is_new] = files_.try_emplace(ParentOf(id), file_);
  if (is_new && !canvas_file->first.empty())
    canvas_file->second = Open(canvas_file->first).yaml.name();
  layout_.value()[canvas_file->second][LocalId(id)] = ReadPoint(edit["position"]);
}

void FlowEditor::Connect(const Value& edit) {
  CanvasFile canvas_file = Open(ParentOf(edit["node"].text));
  Problems before;
  const graph::Flow flow = Load(before);
  const YamlPath entry = canvas_file.Entry(LocalId(edit["node"].text));
  const std::string input = RequireName(edit, "input");
  canvas_file.SpellOutSlots(entry);
  const graph::Node* node = FindCoded(flow, edit["node"].text);
  const auto is_it = [&](size_t slot) { return node->arguments.inputs[slot] == input; };
  if (edit["from"].IsNull() && node != nullptr && std::ranges::any_of(node->inferred, is_it)) {
    throw Error::Refused(fmt::format("'{}' reads '{}' because its code names that node",
                                     node->arguments.name, input),
                         "change the code, or connect another node in its place");
  }
  SetInMap(canvas_file.yaml, entry / "in", input, WireFrom(canvas_file, edit["from"]));
  canvas_file.Keep();
  Problems after;
  Load(after);
  RefuseAny(after, "cycle", Count(before, "cycle"));
}

void FlowEditor::CheckOutputCanGo(const CanvasFile& component, const std::string& name) {
  const std::vector<Value>& names = component.yaml.root()["outputs"].keys;
  if (names.size() < 2 || names[0].text != name) return;
  for (const graph::Instance& use : Load().instances) {
    if (Open(use.id).yaml.name() != component.yaml.name()) continue;
    const CanvasFile outside = Open(ParentOf(use.id));
    for (const YamlPath& place : outside.References()) {
      if (outside.yaml.At(place).text != LocalId(use.id)) continue;
      throw Error::Refused(
          fmt::format("'{}' reads the output '{}', and would get '{}' in its place", place.back(),
                      name, names[1].text),
          "first connect it to another output of " + use.id);
    }
  }
}

void FlowEditor::SetOutput(const Value& edit) {
  CanvasFile canvas_file = Open(edit["parent"].text);
  if (canvas_file.prefix.empty()) throw Error::Refused("only a component has outputs");
  if (edit.Find("from") != nullptr && edit["from"].Find("node") == nullptr) {
    throw Error::Refused("a component's output comes from one of its nodes");
  }
  if (edit.Find("from") == nullptr) CheckOutputCanGo(canvas_file, edit["name"].text);
  SetInMap(canvas_file.yaml, {"outputs"}, RequireName(edit, "name"),
           WireFrom(canvas_file, edit["from"]));
  canvas_file.Keep();
}

}  // namespace weir::editor
