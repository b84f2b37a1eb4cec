#include "editor/connection_renames.h"

#include <map>
#include <memory>
#include <set>

#include "base/embedded.h"
#include "base/text.h"
#include "base/yaml.h"
#include "editor/edits/respelling.h"
#include "editor/saving.h"
#include "graph/variable_declarations.h"
#include "load/extract/toml.h"
#include "load/load_flow.h"
#include "store/data_folder.h"

namespace weir::editor {
namespace {

// It goes by the files and not by the loaded flow, which leaves out other environments, unused
// components and whatever has an error.
class ConnectionRenamer {
 public:
  ConnectionRenamer(Draft& draft, std::string from, std::string to)
      : draft_(draft), from_(std::move(from)), to_(std::move(to)) {}

  void InExtract(const std::string& path) {
    Respelling text(draft_, path, from_, to_);
    const Value document = load::ParseToml(text.file(), unused_).value_or(Value());
    for (const Value& query : document["queries"].items) text.Change(query["source"]);
    text.Keep();
  }

  void InFlow(const std::string& path) {
    if (to_.find("{{") != std::string::npos) return;
    for (const EmbeddedFile& file : BuiltInTemplates()) {
      const SourceFile source{"", std::string(file.text)};
      NoteParameters("templates/" + std::string(file.path), lang::ParseDefinition(source, unused_));
    }
    for (const std::string& code : Glob(draft_.folder(), "**/*.sql")) InCode(code);
    Read(path, "");
    for (const std::string& component : Glob(draft_.folder(), ComponentFile("*")))
      Read(component, weir::NameOf(component.substr(0, component.rfind('.'))));
    for (Graph& graph : graphs_) InGraph(graph);
    for (Graph& graph : graphs_) graph.text->Keep();
  }

 private:
  // The flow's file, or a component's.
  struct Graph {
    std::unique_ptr<Respelling> text;
    std::string component;
    Value root;
    std::set<std::string> followed;  // Its variables that hold connections.
  };

  void Read(const std::string& path, std::string component) {
    auto text = std::make_unique<Respelling>(draft_, path, from_, to_);
    Value root = ParseYaml(text->file(), unused_).value_or(Value());
    graphs_.push_back({std::move(text), std::move(component), std::move(root)});
  }

  void NoteParameters(const std::string& path, const lang::Definition& definition) {
    std::vector<std::string>& names = parameters_[path] = {};
    for (const lang::Parameter& parameter : definition.parameters) {
      if (parameter.type == lang::ParameterType::kConnection) names.push_back(parameter.name);
    }
  }

  void InCode(const std::string& path) {
    if (!IsPlainPath(path) || path.starts_with(std::string(kDataFolder) + "/")) return;
    Respelling text(draft_, path, from_, to_);
    const lang::Definition definition = lang::ParseDefinition(text.file(), unused_);
    NoteParameters(path, definition);
    for (const lang::Parameter& parameter : definition.parameters) {
      if (parameter.type == lang::ParameterType::kConnection && parameter.default_value)
        text.Change(*parameter.default_value);
    }
    text.Keep();
  }

  static std::string CodePath(const Graph& graph, const Value& entry) {
    if (const Value* name = entry.Find("template")) return "templates/" + name->text + ".sql";
    if (const Value* source = entry.Find("source")) return NormalPath(source->text);
    // Every loader of files has the same connection parameter.
    if (entry["kind"].text == "source") return "templates/load_csv.sql";
    return (graph.component.empty() ? "nodes" : "components/" + graph.component) + "/" +
           entry["id"].text + ".sql";
  }

  void InGraph(Graph& graph) {
    InEngine(graph, graph.root["engine"]);
    InValue(graph, graph.root["publish"]["connection"]);
    for (const Value& entry : graph.root["nodes"].items) {
      InEngine(graph, entry["engine"]);
      for (const std::string& name : parameters_[CodePath(graph, entry)])
        InArgument(graph, entry, name);
    }
  }

  void InEngine(Graph& graph, const Value& engine) {
    if (from_ != "local" && to_ != "local") InValue(graph, engine);
  }

  void InArgument(Graph& graph, const Value& entry, const std::string& name) {
    InValue(graph, entry["params"][name]);
    const std::string& slot = entry["in"][name].text;
    if (slot.starts_with("params.")) InVariable(graph, slot.substr(slot.find('.') + 1));
  }

  void InValue(Graph& graph, const Value& value) {
    graph.text->Change(value);
    const std::vector<std::string> variables = lang::VariablesIn(value.text);
    if (variables.size() == 1 && value.text.starts_with("{{") && value.text.ends_with("}}"))
      InVariable(graph, variables[0]);
  }

  void InVariable(Graph& graph, const std::string& name) {
    if (!graph.followed.insert(name).second) return;
    for (const char* key : {"variables", "params"}) {
      const Value declaration = graph::FullDeclaration(graph.root[key][name]);
      InValue(graph, declaration["default"]);
      for (const Value& value : declaration["environments"].items) InValue(graph, value);
    }
    if (graph.component.empty()) return;
    for (Graph& user : graphs_) {
      for (const Value& entry : user.root["nodes"].items) {
        if (entry["component"].text == graph.component) InArgument(user, entry, name);
      }
    }
  }

  Draft& draft_;
  std::string from_;
  std::string to_;
  Problems unused_;
  std::vector<Graph> graphs_;
  std::map<std::string, std::vector<std::string>> parameters_;  // Of connections, by file.
};

}  // namespace

void RenameConnection(const graph::FlowOptions& options, const std::string& from,
                      const std::string& to) {
  const std::string file = load::FindFlowFile(options.path).name;
  ChangeProjectFiles(options, [&](Draft& draft) {
    ConnectionRenamer renamer(draft, from, to);
    ExtensionOf(file) == "toml" ? renamer.InExtract(file) : renamer.InFlow(file);
  });
}

}  // namespace weir::editor
