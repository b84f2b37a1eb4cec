#include <fmt/core.h>

#include "base/text.h"
#include "editor/edits/flow_editor.h"
#include "editor/edits/yaml_text.h"
#include "graph/library.h"
#include "graph/variable_declarations.h"
#include "lang/literal.h"

namespace weir::editor {
namespace {

using Kind = Value::Kind;

Value AsDeclared(const Value& value, const Value& declaration) {
  Problems unused;
  const graph::VariableType type =
      graph::ReadVariableType(declaration.Find("type"), declaration.Find("default"), unused);
  return AsWritten(value, type.kind, type.is_list);
}

// Any value that does not fit would stop the whole flow, in every environment.
void CheckVariableValues(const std::string& name, const Value& declaration, bool is_parameter) {
  Problems problems;
  const graph::VariableType type =
      graph::ReadVariableType(declaration.Find("type"), declaration.Find("default"), problems);
  std::vector<Value> values = declaration["environments"].items;
  values.push_back(declaration["default"]);
  for (const Value& value : values) {
    const bool reads_another = is_parameter && !lang::VariablesIn(InlineYaml(value)).empty();
    if (!value.IsNull() && !reads_another) graph::AsVariable(name, type, value, problems);
  }
  if (problems.HasErrors()) throw Error::Refused(problems.all()[0].message, problems.all()[0].hint);
}

std::string CodeText(const graph::Flow& flow, const std::string& id) {
  const graph::Node* node = FindCoded(flow, id);
  if (node == nullptr) throw Error::Refused(fmt::format("'{}' has no code", id));
  return node->definition->file->text;
}

// The keys that say what a node runs are removed. A source's path becomes the parameter that it is.
void Unlink(CanvasFile& canvas_file, const YamlPath& entry) {
  canvas_file.Pin(entry);
  YamlEditor& yaml = canvas_file.yaml;
  const Value path = yaml.At(entry / "path");
  if (!path.IsNull()) yaml.Set(entry / "params" / "path", path);
  for (const char* key : {"kind", "path", "source", "template"}) yaml.Set(entry / key, {});
}

}  // namespace

Value AsWritten(Value value, Kind kind, bool is_list) {
  const bool is_variable = value.text.find("{{") != std::string::npos;
  if (is_list && value.IsScalar() && !is_variable) value = Value::List(lang::ListItems(value));
  if (value.IsList()) {
    for (Value& item : value.items) item = AsWritten(item, kind, false);
    return value;
  }
  if (kind == Kind::kNumber && value.IsScalar() && Trim(value.text).empty()) return {};
  return kind == Kind::kNumber || kind == Kind::kBoolean ? lang::Coerce(value, kind).value_or(value)
                                                         : value;
}

void FlowEditor::SetParameter(const Value& edit) {
  const std::string& id = edit["node"].text;
  const std::string name = RequireName(edit, "name");
  CanvasFile canvas_file = Open(ParentOf(id));
  const YamlPath entry = canvas_file.Entry(LocalId(id));
  Value value = edit["value"];
  const graph::Flow flow = Load();
  if (const graph::Node* node = FindCoded(flow, id)) {
    if (const lang::Parameter* parameter = node->definition->FindParameter(name)) {
      const Kind kind = parameter->type == lang::ParameterType::kNumber    ? Kind::kNumber
                        : parameter->type == lang::ParameterType::kBoolean ? Kind::kBoolean
                                                                           : Kind::kText;
      value = AsWritten(value, kind, parameter->is_list);
    } else if (node->definition->plain) {
      value = AsWritten(value, canvas_file.yaml.At(entry / "params" / name).kind, false);
    }
  } else if (std::ranges::count(flow.instances, id, &graph::Instance::id) > 0) {
    const CanvasFile inside = Open(id);
    value =
        AsDeclared(value, graph::FullDeclaration(inside.yaml.At({inside.VariablesKey(), name})));
  }
  if (name == "path" && canvas_file.KindOf(canvas_file.yaml.At(entry)) == "source") {
    canvas_file.Pin(entry);
    canvas_file.yaml.Set(entry / "path", value.IsNull() ? Value::Text("") : value);
  } else {
    SetInMap(canvas_file.yaml, entry / "params", name, value);
  }
  canvas_file.Keep();
}

void FlowEditor::SetNode(const Value& edit) {
  const std::string& name = edit["name"].text;
  const std::string& text = edit["value"].text;
  if (IsOneOf(name, "description tags")) return SetNote(edit);
  CanvasFile canvas_file = Open(ParentOf(edit["node"].text));
  Value value;  // The key goes when it has its default.
  if (name == "keep" || name == "cache") {
    const bool is_sql =
        lang::FindLanguage(canvas_file.KindOf(canvas_file.EntryOf(LocalId(edit["node"].text)))) ==
        nullptr;
    if (text == (name == "cache" && is_sql ? "false" : "true"))
      value = AsWritten(edit["value"], Kind::kBoolean, false);
  } else if (name == "timeout") {
    value = AsWritten(edit["value"], Kind::kNumber, false);
  } else if (name == "out") {
    if (!lang::ListItems(edit["value"]).empty())
      value = AsWritten(edit["value"], Kind::kText, true);
  } else if (name == "label" || name == "partition_by") {
    if (!text.empty()) value = Value::Text(text);
  } else if (name == "for_each") {
    if (!edit["value"].keys.empty()) value = edit["value"];
  } else {
    throw Error::Refused(
        "set_node sets label, description, tags, keep, cache, partition_by, for_each, out or "
        "timeout");
  }
  canvas_file.yaml.Set(canvas_file.Entry(LocalId(edit["node"].text)) / name, value);
  canvas_file.Keep();
}

void FlowEditor::OwnCode(const Value& edit) {
  const std::string& id = edit["node"].text;
  CanvasFile canvas_file = Open(ParentOf(id));
  const YamlPath entry = canvas_file.Entry(LocalId(id));
  const graph::Flow flow = Load();
  const std::string text = CodeText(flow, id);
  const lang::Definition* definition = FindCoded(flow, id)->definition;
  if (!canvas_file.CodeOf(canvas_file.yaml.At(entry)).empty() &&
      CountUsers(flow, definition) == 1) {
    return;
  }
  const std::string kind(definition->language != nullptr ? definition->language->kind : "");
  std::string path = canvas_file.DefaultCode(LocalId(id), kind);
  kind.empty() ? Unlink(canvas_file, entry) : canvas_file.yaml.Set(entry / "source", {});
  if (draft_.Text(path)) {
    path = canvas_file.DefaultCode(FreeName(canvas_file, LocalId(id), kind), kind);
    canvas_file.yaml.Set(entry / "source", Value::Text(path));
  }
  draft_.Put(path, text);
  canvas_file.Keep();
}

void FlowEditor::LinkTemplate(const Value& edit) {
  const std::string& id = edit["node"].text;
  const std::string name = RequireName(edit, "template");
  CanvasFile canvas_file = Open(ParentOf(id));
  const YamlPath entry = canvas_file.Entry(LocalId(id));
  if (!canvas_file.yaml.At(entry / "component").IsNull())
    throw Error::Refused("a component's use has no code");
  if (lang::FindLanguage(canvas_file.KindOf(canvas_file.yaml.At(entry))) != nullptr)
    throw Error::Refused("a template is SQL, and this node is not");
  graph::Flow flow = Load();
  Problems unused;
  if (graph::Library(flow, unused).FromTemplate(Value::Text(name)) == nullptr) {
    draft_.Put("templates/" + name + ".sql", CodeText(flow, id));
  }
  const std::string code = canvas_file.CodeOf(canvas_file.yaml.At(entry));
  if (canvas_file.yaml.At(entry / "template").IsNull()) Unlink(canvas_file, entry);
  canvas_file.yaml.Set(entry / "template", Value::Text(name));
  canvas_file.Keep();
  DropIfUnused(code);
}

void FlowEditor::SetVariable(const Value& edit) {
  const std::string& name = edit["name"].text;
  if (!IsIdentifier(name) && edit.Find("declaration") != nullptr) {
    throw Error::Refused(fmt::format("'{}' cannot name a variable", name),
                         "use letters, digits and underscores, and start with no digit");
  }
  CanvasFile canvas_file = Open(edit["parent"].text);
  Value declaration = edit["declaration"];
  if (declaration.IsMap()) {
    declaration.Put("label") = canvas_file.yaml.At({canvas_file.VariablesKey(), name, "label"});
    declaration.Put("default") = AsDeclared(edit["declaration"]["default"], edit["declaration"]);
    const Value& values = edit["declaration"]["environments"];
    declaration.Put("environments") = {};
    for (const Value& key : values.keys) {
      const Value value = AsDeclared(values[key.text], edit["declaration"]);
      if (!value.IsNull()) declaration.Put("environments").Put(key.text) = value;
    }
    CheckVariableValues(name, declaration, !canvas_file.prefix.empty());
  }
  SetInMap(canvas_file.yaml, {canvas_file.VariablesKey()}, name, declaration);
  canvas_file.Keep();
}

void FlowEditor::SetDiscovery(const Value& edit) {
  const bool discovers = edit["value"].text == "true";
  CanvasFile canvas_file = Open("");
  if (!discovers && canvas_file.Discovers()) {
    // What it has found stays.
    for (const Value& entry : canvas_file.Entries()) {
      const YamlPath path = canvas_file.Entry(entry["id"].text);
      const std::string code = canvas_file.CodeOf(entry);
      canvas_file.Pin(path);
      if (!code.empty() && FolderOf(code) != "nodes")
        canvas_file.yaml.Set(path / "source", Value::Text(code));
    }
    const graph::Flow flow = Load();
    for (const graph::Node& node : flow.nodes) {
      if (node.scope.empty() && node.definition != nullptr && node.definition->language != nullptr)
        WriteWires(canvas_file, node);
    }
    if (canvas_file.yaml.root().Find("nodes") == nullptr)
      canvas_file.yaml.Set({"nodes"}, Value::List());
  }
  canvas_file.yaml.Set({"discover"},
                       discovers ? AsWritten(edit["value"], Kind::kBoolean, false) : Value());
  canvas_file.Keep();
}

void FlowEditor::SetExtensions(const Value& edit) {
  for (const Value& name : edit["names"].items) {
    if (!IsIdentifier(name.text))
      throw Error::Refused(fmt::format("'{}' cannot name an extension", name.text));
  }
  CanvasFile canvas_file = Open("");
  canvas_file.yaml.Set({"extensions"},
                       edit["names"].items.empty() ? Value() : Value::List(edit["names"].items));
  canvas_file.Keep();
}

}  // namespace weir::editor
