#include "editor/inspector.h"

#include <fmt/core.h>

#include "base/text.h"
#include "base/yaml.h"
#include "commands/column_descriptions.h"
#include "commands/compiled_sql.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "commands/node_mentions.h"
#include "editor/edits/canvas_file.h"
#include "editor/edits/flow_editor.h"
#include "editor/edits/table_settings.h"
#include "graph/graph.h"
#include "graph/library.h"
#include "graph/value_fields.h"
#include "graph/variable_declarations.h"
#include "load/load_flow.h"

namespace weir::editor {
namespace {

std::vector<Setting> SettingsOf(const lang::Definition& definition) {
  std::vector<Setting> settings;
  for (const lang::Parameter& parameter : definition.parameters) {
    std::string type =
        parameter.written_type.substr(parameter.is_list ? std::string_view("list<").size() : 0);
    type = Trim(type.substr(0, type.find_first_of("(>")));
    settings.push_back({parameter.name,
                        parameter.type == lang::ParameterType::kInvalid ? "text" : type,
                        parameter.is_list, parameter.arguments,
                        !parameter.default_value && parameter.type != lang::ParameterType::kSecret,
                        parameter.default_value});
  }
  return settings;
}

std::vector<Setting> SettingsOf(const CanvasFile& component) {
  std::vector<Setting> settings;
  const Value& declarations = component.yaml.At({component.VariablesKey()});
  for (const Value& name : declarations.keys) {
    Problems unused;
    const Value declaration = graph::FullDeclaration(declarations[name.text]);
    const Value* fallback = declaration.Find("default");
    const graph::VariableType type =
        graph::ReadVariableType(declaration.Find("type"), fallback, unused);
    settings.push_back({name.text,
                        graph::NameOf(graph::VariableType{type.kind}),
                        type.is_list,
                        {},
                        fallback == nullptr,
                        fallback != nullptr ? std::optional(*fallback) : std::nullopt});
  }
  return settings;
}

void AddValues(const Value& entry, bool takes_any, const std::vector<Diagnostic>& problems,
               std::vector<Setting>& settings) {
  Value given = entry["params"];
  if (const Value* path = entry.Find("path")) given.Put("path") = *path;
  for (const Value& name : given.keys) {
    if (std::ranges::count(settings, name.text, &Setting::name) > 0) continue;
    const Value& value = given[name.text];
    settings.push_back({name.text,
                        takes_any ? graph::NameOf(graph::VariableType{value.kind}) : "unknown",
                        value.IsList()});
  }
  for (Setting& setting : settings) {
    setting.value = given[setting.name];
    const Diagnostic place = Diagnose("", setting.value.location, "");
    for (const Diagnostic& problem : problems) {
      const bool is_here = place.line > 0 && std::tie(problem.file, problem.line, problem.column) ==
                                                 std::tie(place.file, place.line, place.column);
      if (is_here ||
          problem.message.find(fmt::format("parameter '{}'", setting.name)) != std::string::npos) {
        setting.problem = problem.message;
      }
    }
  }
}

NodeCode CodeOf(const graph::Flow& flow, const graph::Node& node, const Value& entry,
                Draft& draft) {
  const SourceFile& file = *node.definition->file;
  NodeCode code{.owner = "built_in", .text = file.text, .users = CountUsers(flow, node.definition)};
  if (node.built_in) return code;
  code.owner = entry.Find("template") != nullptr ? "template" : "node";
  code.path = file.name;
  // Read as one, so that the version is that of this text.
  code.text = draft.Text(file.name).value_or("");
  code.version = VersionOf(draft.Text(file.name));
  if (code.text.starts_with("\uFEFF")) code.text.erase(0, std::string_view("\uFEFF").size());
  return code;
}

}  // namespace

NodeDetails InspectNode(exec::WorkerPool& pool, const graph::FlowOptions& options,
                        const std::string& id) {
  commands::LastResults last({.flow = options, .pool = &pool});
  commands::FlowSession& session = last.session();
  const graph::Flow& flow = session.flow;
  Draft draft(flow.file.folder);
  const std::string entry_id = commands::EntryIdOf(flow, id);
  CanvasFile canvas_file(draft, flow.file.name, ParentOf(entry_id));
  canvas_file.Discover(flow);
  Value entry = canvas_file.EntryOf(LocalId(entry_id));
  const std::string kind = canvas_file.KindOf(entry);
  if (kind == "source") entry.Put("path") = canvas_file.PathOf(entry);
  NodeDetails details{id, entry["label"].text, entry["description"].text,
                      SameWord(entry["keep"].text, "true")};
  details.for_each = entry["for_each"];
  if (entry_id != id) details.member = DrawMember(last, draft, canvas_file, entry, id);
  const auto node = std::ranges::find_if(flow.nodes, [&](const graph::Node& it) {
    return it.id == id || (ParentOf(it.id) == id && entry.Find("for_each") != nullptr);
  });
  Problems unused;
  details.tags = graph::Fields(entry, "", "tags", unused).Names("tags");
  const lang::Definition* definition = node != flow.nodes.end() ? node->definition : nullptr;
  if (definition != nullptr) {
    if (details.description.empty()) details.description = definition->description;
    details.settings = SettingsOf(*definition);
    if (entry.Find("template") == nullptr)
      details.tags.insert(details.tags.end(), definition->tags.begin(), definition->tags.end());
    details.code = CodeOf(flow, *node, entry, draft);
    const auto index = static_cast<size_t>(node - flow.nodes.begin());
    // Gives it the computed variables that are known.
    if (!node->computed_variables.empty()) commands::Assess(session, graph::Only(flow, index));
    if (session.checked.faults().IsUsable(index))
      details.compiled = commands::CompiledSql(session.preparer.nodes()[index]);
  } else if (entry.Find("component") != nullptr &&
             std::ranges::count(flow.instances, id, &graph::Instance::id) > 0) {
    const CanvasFile inside(draft, flow.file.name, id);
    if (details.description.empty()) details.description = inside.yaml.root()["description"].text;
    details.settings = SettingsOf(inside);
  } else if (kind == "source") {
    details.settings.push_back({.name = "path", .type = "file", .required = true});
  } else if (const std::string path = canvas_file.CodeOf(entry);
             !path.empty() && !StatFile(JoinPath(draft.folder(), path))) {
    details.code = {.owner = "node", .path = path, .users = 1};  // It is yet to be written.
  }
  details.cache = entry["cache"].IsScalar() ? entry["cache"].text != "false"
                                            : lang::FindLanguage(kind) == nullptr;
  details.partition_by = entry["partition_by"].text;
  details.table = TableModeOf(entry);
  details.table_settings = TableSettingsOf(entry);
  details.timeout = entry["timeout"].text;
  for (const Value& name : entry["out"].items) details.out.push_back(name.text);
  AddValues(entry, definition != nullptr && definition->plain, session.checked.faults().Of(id),
            details.settings);
  return details;
}

std::vector<ColumnNotes> NotesOfColumns(commands::FlowSession& session,
                                        const graph::OutputRef& output) {
  std::vector<ColumnNotes> all;
  const std::vector<commands::ColumnDescriptions> described =
      commands::DescribeColumns(session, {output});
  for (const auto& [column, text, from] : described.at(0)) all.push_back({column, text, from});
  const graph::Node& node = session.flow.nodes[output.node];
  for (const lang::ColumnNote& note : node.columns) {
    if (node.OutputNamed(note.output) != output.output) continue;
    const auto known = std::ranges::find_if(
        all, [&](const ColumnNotes& it) { return SameWord(it.name, note.name); });
    ColumnNotes& column =
        known != all.end() ? *known : all.emplace_back(ColumnNotes{note.name, note.description});
    for (const lang::WrittenRule& rule : note.rules) column.rules.push_back(rule.text);
  }
  return all;
}

graph::PeriodLength PeriodLengthOf(const graph::FlowOptions& options, const std::string& id) {
  Problems unused;
  for (const graph::Node& node : load::LoadFlow(options, unused).nodes) {
    if (node.id == id && node.table && node.table->calendar) return node.table->calendar->length();
  }
  throw Error::Refused(fmt::format("'{}' has no periods", id));
}

std::vector<PaletteItem> ListPalette(const graph::FlowOptions& options) {
  graph::Flow flow;
  flow.file = load::FindFlowFile(options.path);
  Problems unused;
  graph::Library library(flow, unused);
  std::vector<PaletteItem> items;
  for (const std::string& name : library.TemplateNames()) {
    const lang::Definition* definition = library.FromTemplate(Value::Text(name));
    if (definition == nullptr || !graph::IsId(name) ||
        (name == "load_datasource" && !options.host->HasDatasources()))
      continue;
    items.push_back({"template", name, definition->label.empty() ? name : definition->label,
                     definition->description, RoleOf(*definition, !definition->inputs.empty()),
                     library.IsBuiltIn(definition)});
  }
  for (const std::string& path : Glob(flow.file.folder, ComponentFile("*"))) {
    const std::string name = weir::NameOf(path.substr(0, path.rfind('.')));
    const SourceFile* file = flow.sources.Read(flow.file.folder, path, {}, unused);
    if (file == nullptr || !graph::IsId(name)) continue;
    const Value document = ParseYaml(*file, unused).value_or(Value());
    items.push_back({"component", name,
                     document.Find("label") != nullptr ? document["label"].text : name,
                     document["description"].text});
  }
  return items;
}

}  // namespace weir::editor
