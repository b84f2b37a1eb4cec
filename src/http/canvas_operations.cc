#include <algorithm>
#include <array>

#include "base/enum_names.h"
#include "editor/canvas.h"
#include "editor/edits/layout.h"
#include "editor/inspector.h"
#include "editor/saving.h"
#include "http/editor.h"

namespace weir::http {
namespace {

Json EncodePort(const editor::CanvasPort& port) {
  Json json = {{"name", port.name}};
  if (port.from) json["from"] = {{"output", port.from->output}};
  if (port.from && !port.from->node.empty()) json["from"]["node"] = port.from->node;
  if (port.is_inferred) json["inferred"] = true;
  return json;
}

Json EncodeOutput(const editor::CanvasOutput& output) {
  Json json = {{"name", output.name}};
  if (output.rows) json["rows"] = *output.rows;
  if (!output.version.empty()) json["version"] = output.version;
  return json;
}

Json EncodeNode(const editor::CanvasNode& node) {
  constexpr std::array kStates = {"valid", "stale", "new", "broken", "failed", "invalid"};
  Json json = {{"id", node.id},
               {"label", node.label},
               {"kind", node.kind},
               {"role", editor::NameOf(node.role)},
               {"inputs", EncodeEach(node.inputs, EncodePort)},
               {"takes_any_input", node.takes_any_input},
               {"outputs", EncodeEach(node.outputs, EncodeOutput)},
               {"state", kStates.at(static_cast<size_t>(node.badge))},
               {"reason", node.reason},
               {"problems", Encode(node.problems)}};
  if (!node.uses.empty()) json["uses"] = node.uses;
  if (!node.computed.empty()) json["computed"] = node.computed;
  if (!node.blocked_by.empty()) json["blocked_by"] = node.blocked_by;
  if (node.table) json["table"] = NameIn(kTableModes, *node.table);
  if (!node.members.empty()) json["members"] = node.members;
  if (!node.refers_to.empty()) json["refers_to"] = node.refers_to;
  if (!node.tags.empty()) json["tags"] = node.tags;
  if (!node.is_listed) json["unlisted"] = true;
  if (node.is_withheld) json["withheld"] = true;
  if (node.position) json["position"] = {{"x", node.position->x}, {"y", node.position->y}};
  return json;
}

// With the type that it has anyway, since the form needs one and a number arrives as text.
Json EncodeVariable(const editor::CanvasVariable& variable) {
  const Value& written = variable.declaration;
  Json declaration = {{"type", variable.type}};
  if (written.Find("default") != nullptr) declaration["default"] = Encode(written["default"]);
  if (written["description"].IsScalar()) declaration["description"] = written["description"].text;
  if (written["environments"].IsMap())
    declaration["environments"] = Encode(written["environments"]);
  if (written["from"].IsMap()) {
    declaration["from"] = {{"node", written["from"]["node"].text},
                           {"column", written["from"]["column"].text}};
  }
  return {{"name", variable.name}, {"declaration", declaration}, {"value", Encode(variable.value)}};
}

Answer GetFlow(Editor& editor, const Call& call) {
  const editor::Canvas canvas =
      editor::DrawCanvas(editor.pool, editor.FlowOf(call), call["parent"]);
  return Json{{"version", canvas.version},
              {"file", canvas.file},
              {"environments", canvas.environments},
              {"variables", EncodeEach(canvas.variables, EncodeVariable)},
              {"extensions", canvas.extensions},
              {"discovers", canvas.discovers},
              {"macro_files", canvas.macro_files},
              {"inputs", canvas.inputs},
              {"outputs", EncodeEach(canvas.outputs, EncodePort)},
              {"nodes", EncodeEach(canvas.nodes, EncodeNode)},
              {"problems", Encode(canvas.problems)}};
}

Json EncodeSetting(const editor::Setting& setting) {
  Json json = {{"name", setting.name},
               {"type", setting.type},
               {"is_list", setting.is_list},
               {"arguments", setting.arguments},
               {"required", setting.required}};
  if (setting.default_value) json["default"] = Encode(*setting.default_value);
  if (!setting.value.IsNull()) json["value"] = Encode(setting.value);
  if (!setting.problem.empty()) json["problem"] = setting.problem;
  return json;
}

Answer GetNode(Editor& editor, const Call& call) {
  const editor::NodeDetails node =
      editor::InspectNode(editor.pool, editor.FlowOf(call), call["node"]);
  Json json = {{"id", node.id},
               {"label", node.label},
               {"description", node.description},
               {"keep", node.keep},
               {"cache", node.cache},
               {"partition_by", node.partition_by},
               {"timeout", node.timeout},
               {"out", node.out},
               {"tags", node.tags},
               {"params", EncodeEach(node.settings, EncodeSetting)}};
  if (const std::optional<editor::NodeCode>& code = node.code) {
    json["code"] = {{"owner", code->owner}, {"text", code->text}, {"users", code->users}};
    if (!code->path.empty())
      json["code"].update({{"path", code->path}, {"version", code->version}});
  }
  if (node.table) {
    json["table"] = {{"mode", NameIn(kTableModes, *node.table)},
                     {"values", Encode(node.table_settings)}};
  }
  if (node.member) json["member"] = EncodeNode(*node.member);
  if (node.for_each.IsMap()) json["for_each"] = Encode(node.for_each);
  if (node.compiled) json["compiled"] = *node.compiled;
  return json;
}

Answer GetPalette(Editor& editor, const Call& call) {
  const graph::FlowOptions flow = editor.FlowOf(call);
  std::vector<std::string> languages;
  for (const lang::Language& language : lang::kLanguages) {
    if (!flow.host->DenyLanguage(language)) languages.emplace_back(language.kind);
  }
  return Json{{"languages", languages},
              {"items", EncodeEach(editor::ListPalette(flow), [](const editor::PaletteItem& item) {
                 return Json{{"kind", item.kind},
                             {"name", item.name},
                             {"label", item.label},
                             {"description", item.description},
                             {"role", editor::NameOf(item.role)},
                             {"built_in", item.built_in}};
               })}};
}

Json EncodeFile(const editor::FileText& file) {
  return {{"path", file.path}, {"text", OrNull(file.text)}, {"version", file.version}};
}

Json EncodeRename(const store::NodeRename& rename) {
  return {{"from", rename.from}, {"to", rename.to}};
}

Json EncodeSaved(const editor::Saved& saved) {
  Json undo = EncodeEach(saved.undo, EncodeFile);
  // They travel with a file, so that to save the files as they came is the whole of an undo.
  for (size_t i = saved.renamed.size(); i > 0 && !undo.empty(); --i) {
    const store::NodeRename& rename = saved.renamed[i - 1];
    undo[0]["renamed"].push_back(EncodeRename({rename.to, rename.from}));
  }
  return {{"version", saved.version},
          {"undo", undo},
          {"added", saved.added},
          {"renamed", EncodeEach(saved.renamed, EncodeRename)}};
}

Answer CopyTheNodes(Editor& editor, const Call& call) {
  const auto encode = [](const editor::CopiedNode& node) {
    Json json = {{"entry", node.entry}};
    if (node.code) json["code"] = *node.code;
    return json;
  };
  const auto ids = call.body.at("nodes").get<std::vector<std::string>>();
  return Json{
      {"nodes", EncodeEach(editor::CopyNodes(editor.pool, editor.FlowOf(call), ids), encode)}};
}

Answer EditTheFlow(Editor& editor, const Call& call) {
  const std::optional<std::string> version =
      call.body.contains("version") ? std::optional(call.body["version"].get<std::string>())
                                    : std::nullopt;
  return EncodeSaved(editor::EditFlow(editor.pool, editor.FlowOf(call), version,
                                      DecodeValue(call.body.at("edits")).items));
}

AskedChange ChangeOfEdits(const Call& call) {
  return {std::ranges::all_of(call.body.at("edits"),
                              [](const Json& edit) { return edit.at("op") == "move"; })};
}

Answer GetFile(Editor& editor, const Call& call) {
  return EncodeFile(editor::ReadProjectFile(editor.FlowOf(call), call["path"]));
}

Answer SaveFiles(Editor& editor, const Call& call) {
  std::vector<editor::FileText> files;
  std::vector<store::NodeRename> renamed;
  for (const Json& file : call.body.at("files")) {
    editor::FileText& text = files.emplace_back(
        editor::FileText{.path = file.at("path"), .version = file.at("version")});
    if (!file.at("text").is_null()) text.text = file["text"].get<std::string>();
    for (const Json& rename : file.value("renamed", Json::array()))
      renamed.push_back({rename.at("from"), rename.at("to")});
  }
  return EncodeSaved(editor::SaveProjectFiles(editor.FlowOf(call), files, renamed));
}

AskedChange ChangeOfSave(const Call& call) {
  return {std::ranges::all_of(call.body.at("files"), [](const Json& file) {
    return file.at("path") == graph::kLayoutFile;
  })};
}

}  // namespace

EditorOperations CanvasOperations() {
  return {{"getFlow", {.serve = GetFlow, .is_question = true}},
          {"getNode", {.serve = GetNode, .is_question = true}},
          {"getPalette", {.serve = GetPalette, .is_question = true}},
          {"editFlow", {.serve = EditTheFlow, .is_question = true, .changes = ChangeOfEdits}},
          {"getFile", {.serve = GetFile, .is_question = true}},
          {"saveFiles", {.serve = SaveFiles, .is_question = true, .changes = ChangeOfSave}},
          {"copyNodes", {.serve = CopyTheNodes, .is_question = true}}};
}

}  // namespace weir::http
