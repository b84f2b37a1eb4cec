#include "editor/edits/canvas_file.h"

#include <fmt/core.h>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "graph/flow.h"
#include "lang/languages.h"

namespace weir::editor {

std::string ComponentFile(const std::string& name) {
  return "components/" + name + ".yaml";
}

std::string ParentOf(const std::string& id) {
  return id.find('/') == std::string::npos ? "" : id.substr(0, id.rfind('/'));
}

std::string LocalId(const std::string& id) {
  return weir::NameOf(id);
}

std::string NodeOf(const std::string& reference) {
  return reference.substr(0, reference.find_first_of("./"));
}

std::string GraphVersion(Draft& draft, const std::string& flow_file) {
  std::vector<std::string> files = Glob(draft.folder(), ComponentFile("*"));
  files.push_back(flow_file);
  std::string digests;
  for (const std::string& file : files)
    digests += file + DigestFile(JoinPath(draft.folder(), file));
  return Digest(digests);
}

CanvasFile::CanvasFile(Draft& draft, const std::string& flow_file, const std::string& parent)
    : yaml(flow_file, draft.Text(flow_file).value_or("")), draft_(draft) {
  if (parent.empty()) return;
  for (const std::string& id : Split(parent, '/')) {
    const std::string name = yaml.At(Entry(id))["component"].text;
    if (!graph::IsId(name) || !draft.Text(ComponentFile(name))) {
      throw Error::NotFound(fmt::format("'{}{}' is not the use of a component", prefix, id));
    }
    yaml = YamlEditor(ComponentFile(name), draft.Text(ComponentFile(name)).value_or(""));
    prefix += id + "/";
    code_folder_ = "components/" + name;
  }
}

YamlPath CanvasFile::Find(const std::string& id) const {
  const Value& nodes = yaml.root()["nodes"];
  for (size_t i = 0; nodes.IsList() && i < nodes.items.size(); ++i) {
    if (nodes.items[i]["id"].text == id) return {"nodes", std::to_string(i)};
  }
  return {};
}

YamlPath CanvasFile::Entry(const std::string& id) const {
  YamlPath path = Find(id);
  if (path.empty()) throw Error::NotFound(fmt::format("no node is named '{}{}'", prefix, id));
  return path;
}

bool CanvasFile::IsInput(const std::string& name) const {
  return std::ranges::count(yaml.root()["inputs"].items, name, &Value::text) > 0;
}

bool CanvasFile::IsTaken(const std::string& name) const {
  return IsInput(name) || std::ranges::any_of(yaml.root()["nodes"].items, [&](const Value& entry) {
           return SameWord(entry["id"].text, name);
         });
}

std::string CanvasFile::CodeOf(const Value& entry) const {
  if (const Value* source = entry.Find("source")) return NormalPath(source->text);
  const bool has_none = entry.Find("template") != nullptr || entry.Find("component") != nullptr ||
                        entry["kind"].text == "source";
  return has_none ? "" : DefaultCode(entry["id"].text, entry["kind"].text);
}

std::string CanvasFile::DefaultCode(const std::string& id, const std::string& kind) const {
  const lang::Language* language = lang::FindLanguage(kind);
  return fmt::format("{}/{}.{}", code_folder_, id,
                     language != nullptr ? language->extension : "sql");
}

std::string CanvasFile::VariablesKey() const {
  const bool has_other = yaml.root().Find(prefix.empty() ? "params" : "variables") != nullptr;
  return prefix.empty() == has_other ? "params" : "variables";
}

std::vector<YamlPath> CanvasFile::References() const {
  std::vector<YamlPath> places;
  const auto add = [&](const YamlPath& path) {
    const Value& value = yaml.At(path);
    if (value.IsScalar() && !value.text.starts_with("params.")) places.push_back(path);
  };
  const auto add_values = [&](const YamlPath& map) {
    for (const Value& key : yaml.At(map).keys) add(map / key.text);
  };
  for (size_t i = 0; i < yaml.root()["nodes"].items.size(); ++i)
    add_values({"nodes", std::to_string(i), "in"});
  add_values({"outputs"});
  add_values({"publish", "tables"});
  for (const Value& name : yaml.root()[VariablesKey()].keys)
    add({VariablesKey(), name.text, "from", "node"});
  return places;
}

}  // namespace weir::editor
