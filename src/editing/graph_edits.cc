#include <fmt/core.h>

#include <cmath>
#include <span>

#include "base/text.h"
#include "editing/flow_editor.h"

namespace weir {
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
  Sheet sheet = Open(edit["parent"].text);
  const char* uses = edit.Find("template") != nullptr    ? "template"
                     : edit.Find("component") != nullptr ? "component"
                                                         : nullptr;
  const std::string kind = edit.Find("language") != nullptr ? edit["language"].text : "sql";
  const Language* language = FindLanguage(kind);
  if (kind != "sql" && (language == nullptr || uses != nullptr))
    throw Error::Refused(
        "a language is python, r or javascript, and goes with no template or component");
  const std::string id = FreeName(sheet, uses != nullptr ? RequireName(edit, uses) : kind, kind);
  Value entry;
  entry.Put("id") = Value::Text(id);
  if (uses != nullptr) {
    entry.Put(uses) = edit[uses];
  } else {
    if (language != nullptr) entry.Put("kind") = Value::Text(kind);
    draft_.Put(sheet.DefaultCode(id, kind),
               std::string(language != nullptr ? language->first_code : kNewCode));
  }
  if (!edit["params"].keys.empty()) entry.Put("params") = edit["params"];
  sheet.yaml.Append({"nodes"}, entry);
  sheet.Keep();
  if (const Value* position = edit.Find("position")) PositionsOn(sheet)[id] = ReadPoint(*position);
  added_.push_back(sheet.prefix + id);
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
  Sheet sheet = Open(ParentOf(edit["node"].text));
  const std::string code = sheet.CodeOf(sheet.yaml.At(sheet.Entry(id)));
  for (const YamlPath& place : sheet.References()) {
    if (NodeOf(sheet.yaml.At(place).text) != id) continue;
    if (place[0] == "publish") {
      throw Error::Refused(fmt::format("'{}' is published as the table '{}'", id, place.back()),
                           "first remove that table under publish: in " + file_);
    }
    if (place[0] == sheet.VariablesKey()) {
      throw Error::Refused(fmt::format("the variable '{}' is computed from '{}'", place[1], id),
                           "first change that variable");
    }
    if (place[0] == "outputs") CheckOutputCanGo(sheet, place.back());
    SetInMap(sheet.yaml, {place.begin(), place.end() - 1}, place.back(), {});
  }
  sheet.yaml.Set(sheet.Entry(id), {});
  sheet.Keep();
  PositionsOn(sheet).erase(id);
  DropIfUnused(code);
}

void FlowEditor::RenameNode(const Value& edit) {
  const std::string id = LocalId(edit["node"].text);
  const std::string name = RequireName(edit, "name");
  Sheet sheet = Open(ParentOf(edit["node"].text));
  const YamlPath entry = sheet.Entry(id);
  if (name == id) return;
  if (name == "params" || (!SameWord(name, id) && sheet.IsTaken(name))) {
    throw Error::Refused(fmt::format("the name '{}' is taken", name));
  }
  const std::string code = sheet.CodeOf(sheet.yaml.At(entry));
  const std::string renamed = sheet.DefaultCode(name, sheet.yaml.At(entry / "kind").text);
  const bool follows_id = !code.empty() && sheet.yaml.At(entry / "source").IsNull();
  FollowRenames(sheet, {{id, name}});
  sheet.yaml.Set(entry / "id", Value::Text(name));
  for (const YamlPath& place : sheet.References()) {
    const std::string wire = sheet.yaml.At(place).text;
    if (NodeOf(wire) == id) sheet.yaml.Set(place, Value::Text(name + wire.substr(id.size())));
  }
  sheet.Keep();
  if (follows_id && (draft_.Text(renamed) || Contains(Load().sources.Names(), code))) {
    sheet.yaml.Set(entry / "source", Value::Text(code));
    sheet.Keep();
  } else if (follows_id) {
    draft_.Put(renamed, draft_.Text(code));
    DropIfUnused(code);
  }
  if (auto position = PositionsOn(sheet).extract(id)) PositionsOn(sheet)[name] = position.mapped();
}

void FlowEditor::Move(const Value& edit) {
  const std::string& id = edit["node"].text;
  if (!layout_) layout_ = ReadLayout(draft_.Text(kLayoutFile));
  // Laying out a large canvas must not parse its file for each node.
  const auto [sheet, is_new] = files_.try_emplace(ParentOf(id), file_);
  if (is_new && !sheet->first.empty()) sheet->second = Open(sheet->first).yaml.name();
  layout_.value()[sheet->second][LocalId(id)] = ReadPoint(edit["position"]);
}

void FlowEditor::Connect(const Value& edit) {
  Sheet sheet = Open(ParentOf(edit["node"].text));
  Problems before;
  Load(before);
  SetInMap(sheet.yaml, sheet.Entry(LocalId(edit["node"].text)) / "in", RequireName(edit, "input"),
           WireFrom(sheet, edit["from"]));
  sheet.Keep();
  Problems after;
  Load(after);
  RefuseAny(after, "cycle", Count(before, "cycle"));
}

void FlowEditor::CheckOutputCanGo(const Sheet& component, const std::string& name) {
  const std::vector<Value>& names = component.yaml.root()["outputs"].keys;
  if (names.size() < 2 || names[0].text != name) return;
  for (const Instance& use : Load().instances) {
    if (Open(use.id).yaml.name() != component.yaml.name()) continue;
    const Sheet outside = Open(ParentOf(use.id));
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
  Sheet sheet = Open(edit["parent"].text);
  if (sheet.prefix.empty()) throw Error::Refused("only a component has outputs");
  if (edit.Find("from") != nullptr && edit["from"].Find("node") == nullptr) {
    throw Error::Refused("a component's output comes from one of its nodes");
  }
  if (edit.Find("from") == nullptr) CheckOutputCanGo(sheet, edit["name"].text);
  SetInMap(sheet.yaml, {"outputs"}, RequireName(edit, "name"), WireFrom(sheet, edit["from"]));
  sheet.Keep();
}

}  // namespace weir
