#include "base/files.h"
#include "base/text.h"
#include "base/yaml.h"
#include "editor/edits/flow_editor.h"
#include "editor/edits/respelling.h"

namespace weir::editor {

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
  for (const std::string& path : Glob(draft_.folder(), "tests/*")) {
    if (!IsUnitTestFile(path)) continue;
    Respelling tests(draft_, path, rename.from, rename.to);
    Problems unused;
    const Value document = ParseYaml(tests.file(), unused).value_or(Value());
    for (const Value& test : document.items) tests.Change(test["node"]);
    tests.Keep();
  }
}

}  // namespace weir::editor
