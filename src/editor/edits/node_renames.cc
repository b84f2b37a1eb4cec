#include <fmt/core.h>
#include "base/files.h"

#include <algorithm>
#include <functional>
#include <set>

#include "base/text.h"
#include "base/yaml.h"
#include "commands/node_mentions.h"
#include "editor/edits/flow_editor.h"
#include "editor/edits/respelling.h"

namespace weir::editor {

namespace {

void ForEachUnitTest(Draft& draft, const std::string& from, const std::string& to,
                     const std::function<void(const Value& test, Respelling&)>& change) {
  for (const std::string& path : Glob(draft.folder(), "tests/*")) {
    if (!IsUnitTestFile(path)) continue;
    Respelling tests(draft, path, from, to);
    Problems unused;
    const Value document = ParseYaml(tests.file(), unused).value_or(Value());
    for (const Value& test : document.items) change(test, tests);
    tests.Keep();
  }
}

}  // namespace

bool IsUnitTestFile(const std::string& path) {
  return FolderOf(path) == "tests" && IsOneOf(ExtensionOf(path), "yaml yml") &&
         !weir::NameOf(path).starts_with('.');
}

std::vector<std::string> IdsOf(const graph::Flow& flow) {
  std::vector<std::string> ids;
  for (const graph::Instance& use : flow.instances) ids.push_back(use.id);
  for (const graph::Node& node : flow.nodes) ids.push_back(node.id);
  return ids;
}

void FlowEditor::RenameNode(const Value& edit) {
  const std::string id = LocalId(edit["node"].text);
  const std::string name = RequireName(edit, "name");
  const std::string parent = ParentOf(edit["node"].text);
  const CanvasFile before = Open(parent);
  const Value written = before.EntryOf(id);
  if (name == id) return;
  if (name == "params" || (!SameWord(name, id) && before.IsTaken(name)))
    throw Error::Refused(fmt::format("the name '{}' is taken", name));
  FollowRenames(before, {{id, name}});
  const graph::Flow flow = Load();
  const std::vector<std::string> unchanged = RenameInCode(flow, before.prefix + id, name);

  CanvasFile canvas_file(draft_, file_, parent);
  canvas_file.Discover(flow);
  const std::vector<std::string> from = {id};
  for (const std::string& reader : unchanged) {
    WriteWires(canvas_file, *FindCoded(flow, reader), &from);
    canvas_file.SpellOutSlots(canvas_file.Entry(LocalId(reader)));
  }
  for (const Value& other : canvas_file.Entries()) {
    const std::string& key = other["partition_by"].text;
    const bool has_new_slot =
        !Contains(unchanged, before.prefix + other["id"].text) && other["in"].Find(id) == nullptr;
    if (has_new_slot && key.starts_with(id + "."))
      canvas_file.yaml.Set(canvas_file.Entry(other["id"].text) / "partition_by",
                           Value::Text(name + key.substr(id.size())));
  }
  const YamlPath entry = canvas_file.Entry(id);
  canvas_file.Pin(entry);
  canvas_file.yaml.Set(entry / "id", Value::Text(name));
  for (const YamlPath& place : canvas_file.References()) {
    const std::string wire = canvas_file.yaml.At(place).text;
    if (NodeOf(wire) == id) canvas_file.yaml.Set(place, Value::Text(name + wire.substr(id.size())));
  }
  canvas_file.Keep();
  if (written.Find("source") == nullptr) MoveCode(canvas_file, before.CodeOf(written), name);
  if (auto position = PositionsOn(canvas_file).extract(id))
    PositionsOn(canvas_file)[name] = position.mapped();
}

// The file stays where it is if another node runs it too, or one of the new name is there.
void FlowEditor::MoveCode(CanvasFile& canvas_file, const std::string& code,
                          const std::string& name) {
  if (code.empty()) return;
  const std::string moved = JoinPath(FolderOf(code), name + code.substr(code.rfind('.')));
  const graph::Flow flow = Load();
  const auto shares_it = [&](const graph::Node& node) {
    return node.Path() == code && !SameWord(node.arguments.name, graph::IdOfFile(code));
  };
  if (draft_.Text(moved) || std::ranges::any_of(flow.nodes, shares_it)) {
    canvas_file.yaml.Set(canvas_file.Entry(name) / "source", Value::Text(code));
    return canvas_file.Keep();
  }
  draft_.Put(moved, draft_.Text(code));
  flow.found&& canvas_file.prefix.empty() ? draft_.Put(code, std::nullopt) : DropIfUnused(code);
}

std::vector<std::string> FlowEditor::RenameInCode(const graph::Flow& flow, const std::string& id,
                                                  const std::string& name) {
  const std::string old_name = LocalId(id);
  const std::string scope = id.substr(0, id.size() - old_name.size());
  const CanvasFile canvas_file = Open(ParentOf(id));
  CodeRenamer renamer(flows_, flow, old_name, name);
  std::vector<std::string> unchanged;
  std::set<std::string> seen;
  for (const graph::Node& node : flow.nodes) {
    if (node.scope != scope || node.definition == nullptr ||
        !seen.insert(node.arguments.name).second)
      continue;
    renamer.RenameInRules(node);
    if (node.arguments.name == old_name && !renamer.RenameOwnResult(node))
      throw Error::Refused(
          fmt::format("the checks of '{}' use the name '{}' for something else", id, name));
    const auto is_it = [&](size_t input) {
      return SameWord(node.arguments.inputs[input], old_name);
    };
    const Value slots = canvas_file.EntryOf(node.arguments.name)["in"];
    const bool is_listed =
        slots.IsList() && std::ranges::count(slots.items, old_name, &Value::text) > 0;
    if (!is_listed && std::ranges::none_of(node.inferred, is_it)) continue;
    const bool is_own = !node.built_in && !node.Path().starts_with("templates/") &&
                        CountUsers(flow, node.definition) == PrefixesOf(canvas_file).size();
    is_own&& renamer.RenameInput(node) ? RenameSlot(node, old_name, name)
                                       : unchanged.push_back(scope + node.arguments.name);
  }
  renamer.PutInto(draft_);
  return unchanged;
}

void FlowEditor::RenameSlot(const graph::Node& reader, const std::string& from,
                            const std::string& to) {
  ForEachUnitTest(draft_, from, to, [&](const Value& test, Respelling& tests) {
    if (!(test["node"].text + "/").starts_with(reader.scope + reader.arguments.name + "/")) return;
    for (const Value& slot : test["given"].keys) tests.Change(slot);
  });
}

std::vector<std::string> FlowEditor::PrefixesOf(const CanvasFile& canvas_file) {
  if (canvas_file.prefix.empty()) return {""};
  std::vector<std::string> prefixes;
  for (const graph::Instance& use : Load().instances) {
    if (Open(use.id).yaml.name() == canvas_file.yaml.name()) prefixes.push_back(use.id + "/");
  }
  return prefixes;
}

bool FlowEditor::WasUsed(const std::vector<std::string>& prefixes, const std::string& name) const {
  store::Store store(draft_.folder(), store::Store::Access::kRead, {},
                     options_.host->TemporaryFolder());
  return std::ranges::any_of(prefixes, [&](const std::string& prefix) {
    return store::HasPast(store, file_, prefix + name);
  });
}

void FlowEditor::FollowRenames(const CanvasFile& canvas_file,
                               const std::vector<store::NodeRename>& in_file) {
  const std::vector<std::string> ids = IdsOf(Load());
  for (const std::string& prefix : PrefixesOf(canvas_file)) {
    for (const store::NodeRename& rename : in_file) {
      const std::string from = prefix + rename.from;
      for (const std::string& id : ids) {
        if (id != from && !id.starts_with(from + "/")) continue;
        RenameInUnitTests(renamed_.emplace_back(
            store::NodeRename{id, prefix + rename.to + id.substr(from.size())}));
      }
    }
  }
}

void FlowEditor::RenameInUnitTests(const store::NodeRename& rename) {
  ForEachUnitTest(draft_, rename.from, rename.to,
                  [](const Value& test, Respelling& tests) { tests.Change(test["node"]); });
}

}  // namespace weir::editor
