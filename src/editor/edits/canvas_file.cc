#include "editor/edits/canvas_file.h"

#include <fmt/core.h>

#include <set>

#include "base/files.h"
#include "base/hash.h"
#include "base/text.h"
#include "graph/flow.h"
#include "graph/library.h"
#include "graph/value_fields.h"
#include "lang/languages.h"
#include "load/folder/found_nodes.h"

namespace weir::editor {

Value SlotsOf(const Value& entry) {
  return entry["in"].IsList() ? graph::SlotsOfList(entry["in"]) : entry["in"];
}

std::string ComponentFile(const std::string& name) {
  return "components/" + name + ".yaml";
}

void SpellOutSlotsFrom(CanvasFile& canvas_file, const std::vector<std::string>& ids) {
  for (const YamlPath& place : canvas_file.References()) {
    if (place[0] == "nodes" && Contains(ids, NodeOf(canvas_file.yaml.At(place).text)))
      canvas_file.SpellOutSlots({place[0], place[1]});
  }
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
    if (StatFile(JoinPath(draft.folder(), file)))
      digests += file + DigestFile(JoinPath(draft.folder(), file));
  return Digest(digests);
}

CanvasFile::CanvasFile(Draft& draft, const std::string& flow_file, const std::string& parent)
    : yaml(flow_file, draft.Text(flow_file).value_or(kImpliedFlow)), draft_(draft) {
  if (parent.empty()) return;
  const std::vector<std::string> ids = Split(parent, '/');
  for (auto next = ids.begin(); next != ids.end(); ++next) {
    const Value entry = EntryOf(*next);
    const std::string& name = entry["component"].text;
    std::string id = *next;
    if (entry.Find("for_each") != nullptr && next + 1 != ids.end()) id += "/" + *++next;
    if (!graph::IsId(name) || !draft.Text(ComponentFile(name))) {
      throw Error::NotFound(fmt::format("'{}{}' is not the use of a component", prefix, id));
    }
    yaml = YamlEditor(ComponentFile(name), draft.Text(ComponentFile(name)).value_or(""));
    prefix += id + "/";
    code_folder_ = "components/" + name;
  }
}

void CanvasFile::Discover(const graph::Flow& flow) {
  if (!prefix.empty() || !flow.found) return;
  found_ = flow.found;
  const auto has = [&](const char* folder) { return StatFile(JoinPath(draft_.folder(), folder)); };
  if (!has(load::kCodeFolders[0]) && has(load::kCodeFolders[1]))
    code_folder_ = load::kCodeFolders[1];
  std::set<std::string> listed;
  for (const Value& entry : yaml.root()["nodes"].items) listed.insert(entry["id"].text);
  for (const size_t node : flow.order) {
    const std::string& id = flow.nodes[node].id;
    if (graph::IsId(id) && !listed.contains(id)) unlisted_.push_back(id);
  }
}

std::vector<Value> CanvasFile::Entries() const {
  std::vector<Value> entries = yaml.root()["nodes"].items;
  for (const std::string& id : unlisted_) entries.emplace_back().Put("id") = Value::Text(id);
  return entries;
}

Value CanvasFile::EntryOf(const std::string& id) const {
  if (const YamlPath path = Find(id); !path.empty()) return yaml.At(path);
  if (!IsUnlisted(id)) throw Error::NotFound(fmt::format("no node is named '{}{}'", prefix, id));
  Value entry;
  entry.Put("id") = Value::Text(id);
  return entry;
}

YamlPath CanvasFile::Find(const std::string& id) const {
  const Value& nodes = yaml.root()["nodes"];
  for (size_t i = 0; nodes.IsList() && i < nodes.items.size(); ++i) {
    if (nodes.items[i]["id"].text == id) return {"nodes", std::to_string(i)};
  }
  return {};
}

YamlPath CanvasFile::Entry(const std::string& id) {
  if (Find(id).empty()) {
    yaml.Append({"nodes"}, EntryOf(id));
    std::erase(unlisted_, id);
  }
  return Find(id);
}

bool CanvasFile::IsInput(const std::string& name) const {
  return std::ranges::count(yaml.root()["inputs"].items, name, &Value::text) > 0;
}

bool CanvasFile::IsTaken(const std::string& name) const {
  return IsInput(name) || std::ranges::any_of(Entries(), [&](const Value& entry) {
           return SameWord(entry["id"].text, name);
         });
}

std::string CanvasFile::FoundFor(const Value& entry) const {
  const auto has = [&](const char* key) { return entry.Find(key) != nullptr; };
  if (!found_ || has("source") || has("template") || has("path") || has("component")) return {};
  Problems unused;
  return graph::FileOfEntry(*found_, entry["id"].text, entry["kind"].text, {}, unused);
}

std::string CanvasFile::KindOf(const Value& entry) const {
  const std::string& kind = entry["kind"].text;
  if (kind == "source" || lang::FindLanguage(kind) != nullptr) return kind;
  const std::string found = kind.empty() ? FoundFor(entry) : "";
  if (const lang::Language* language = lang::LanguageOfExtension(ExtensionOf(found)))
    return std::string(language->kind);
  return graph::LoaderOf(found).empty() ? "sql" : "source";
}

Value CanvasFile::PathOf(const Value& entry) const {
  const std::string found = KindOf(entry) == "source" ? FoundFor(entry) : "";
  return found.empty() ? entry["path"] : Value::Text(found);
}

void CanvasFile::Pin(const YamlPath& entry) {
  const Value written = yaml.At(entry);
  const std::string kind = KindOf(written);
  if (FoundFor(written).empty() || kind == "sql") return;
  yaml.Set(entry / "kind", Value::Text(kind));
  if (kind == "source") yaml.Set(entry / "path", PathOf(written));
}

void CanvasFile::SpellOutSlots(const YamlPath& entry) {
  if (yaml.At(entry / "in").IsList()) yaml.Set(entry / "in", SlotsOf(yaml.At(entry)));
}

std::string CanvasFile::CodeOf(const Value& entry) const {
  if (const Value* source = entry.Find("source")) return NormalPath(source->text);
  const bool has_none = entry.Find("template") != nullptr || entry.Find("component") != nullptr ||
                        KindOf(entry) == "source";
  if (has_none) return {};
  const std::string found = FoundFor(entry);
  return found.empty() ? DefaultCode(entry["id"].text, entry["kind"].text) : found;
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
    for (size_t i = 0; yaml.At(map).IsList() && i < yaml.At(map).items.size(); ++i)
      add(map / std::to_string(i));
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
