#include "load/folder/found_nodes.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "base/files.h"
#include "base/text.h"

namespace weir::load {
namespace {

// Another language's file that starts with an underscore is a module for its nodes to import.
bool IsCodeFile(const std::string& name) {
  const std::string extension = ExtensionOf(name);
  return extension == "sql" || (lang::LanguageOfExtension(extension) != nullptr && name[0] != '_');
}

bool IsDataFile(const std::string& name) {
  return !graph::LoaderOf(name).empty() && graph::IsId(graph::IdOfFile(name));
}

graph::NodeSpec NodeOfCode(const std::string& path, graph::Library& library) {
  graph::NodeSpec node{.id = graph::IdOfFile(path)};
  node.arguments.name = node.id;
  if (const lang::Language* language = lang::LanguageOfExtension(ExtensionOf(path))) {
    node.kind = graph::ProgramNode{language};
    node.definition = library.FromProgram(path, *language, {}, {});
  } else {
    node.definition = library.FromFile(path, {});
  }
  if (node.definition == nullptr) return node;
  node.arguments.location = {node.definition->file};
  for (const lang::Port& port : node.definition->inputs) node.arguments.inputs.push_back(port.name);
  node.wires.resize(node.arguments.inputs.size());
  return node;
}

}  // namespace

bool HasCodeFolder(const std::string& folder) {
  return std::ranges::any_of(kCodeFolders, [&](const char* name) {
    return StatFile(JoinPath(folder, name)).value_or(FileStatus()).is_folder;
  });
}

graph::FoundFiles FindNodeFiles(const graph::Flow& flow) {
  graph::FoundFiles found;
  for (const char* folder : kCodeFolders) {
    for (std::string& path : flow.sources.List(flow.file.folder, folder, IsCodeFile))
      found.code[Lower(graph::IdOfFile(path))].push_back(std::move(path));
  }
  for (const char* folder : kDataFolders) {
    for (std::string& path : flow.sources.List(flow.resources, folder, IsDataFile))
      found.data[Lower(graph::IdOfFile(path))].push_back(std::move(path));
  }
  return found;
}

void AddFoundNodes(graph::Flow& flow, graph::Library& library, std::vector<graph::NodeSpec>& specs,
                   Problems& problems) {
  const std::vector<std::string> read = flow.sources.Names();
  const std::unordered_set<std::string> in_use(read.begin(), read.end());
  std::unordered_map<std::string, Location> taken;
  for (const graph::NodeSpec& spec : specs)
    taken.emplace(Lower(spec.id.substr(0, spec.id.find('/'))), spec.arguments.location);
  // A for_each of no values has no node, and its file is none either.
  std::unordered_set<std::string> unused;
  for (const graph::Instance& instance : flow.instances) {
    if (instance.members && instance.members->empty()) unused.insert(Lower(instance.id));
  }
  for (const auto& [id, paths] : flow.found.value().code) {
    for (const std::string& path : paths) {
      if (in_use.contains(path) || unused.contains(id)) continue;
      const std::string outer = problems.Blame(graph::IdOfFile(path));
      graph::NodeSpec node = NodeOfCode(path, library);
      problems.Blame(outer);
      if (!graph::IsId(node.id)) {
        problems.AddError("invalid-name", node.arguments.location,
                          fmt::format("'{}' cannot name a node", node.id),
                          "name the file with letters, digits, underscores and hyphens");
      } else if (const auto [other, is_new] = taken.emplace(id, node.arguments.location); !is_new) {
        const SourceFile* file = other->second.file;
        problems.AddError("duplicate-id", node.arguments.location,
                          fmt::format("duplicate id: {} has another node named '{}'",
                                      file != nullptr ? file->name : paths[0], node.id),
                          "rename one of the two");
      } else {
        specs.push_back(std::move(node));
      }
    }
  }
}

std::optional<graph::NodeSpec> FindDataNode(const graph::Flow& flow, graph::Library& library,
                                            const Value& name, Problems& problems) {
  const std::optional<std::string> path =
      flow.found ? graph::OnlyFile(flow.found->data, name.text, name.location, problems)
                 : std::nullopt;
  if (!path) return std::nullopt;
  graph::NodeSpec node{.id = graph::IdOfFile(*path), .built_in = true, .data_file = *path};
  node.arguments.location = name.location;
  node.arguments.name = node.id;
  node.arguments.values.Put("path") = Value::Text(*path, name.location);
  node.definition = library.ForSource(node.arguments.values["path"]);
  return node;
}

}  // namespace weir::load
