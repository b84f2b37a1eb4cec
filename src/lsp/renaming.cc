#include "lsp/renaming.h"

#include <algorithm>

#include "base/files.h"
#include "editor/edits/flow_editor.h"
#include "load/load_flow.h"

namespace weir::lsp {
namespace {

using Json = ide::EditorJson;

Json ReplaceText(const std::string& uri, const std::string& before, const std::string& now) {
  const auto shown = [](const std::string& text) {
    return text.starts_with("\uFEFF") ? text.substr(3) : text;
  };
  return {{"textDocument", {{"uri", uri}, {"version", nullptr}}},
          {"edits",
           Json::array({{{"range", ide::WholeRange(shown(before))}, {"newText", shown(now)}}})}};
}

// The editor applies the edit, so nothing could move the table along with it.
void RefuseTable(exec::WorkerPool& pool, const graph::FlowOptions& options, const std::string& id) {
  for (const graph::Node& node : commands::WiredFlows(&pool).Load(options).nodes) {
    if (node.table && (node.id + "/").starts_with(id + "/"))
      throw Error::Refused(
          "'" + node.id +
          "' has an accumulated table; rename it in 'weir serve', which moves the table too");
  }
}

}  // namespace

Json RenameNode(exec::WorkerPool& pool, graph::FlowOptions flow, const Unsaved& unsaved,
                const std::string& node, const std::string& name) {
  RefuseTable(pool, flow, node);
  const std::string folder = load::FindFlowFile(flow.path).folder;
  editor::Draft before(folder);
  for (const auto& [path, text] : unsaved) before.Put(path, text);
  editor::Draft draft = before;
  editor::FlowEditor edits(draft, std::move(flow), pool);
  Value edit;
  edit.Put("op") = Value::Text("rename_node");
  edit.Put("node") = Value::Text(node);
  edit.Put("name") = Value::Text(name);
  edits.Apply(edit);
  edits.Finish();

  const auto uri = [&](const std::string& path) { return UriOfPath(JoinPath(folder, path)); };
  const Unsaved changed = draft.Changed();
  const auto gone = std::ranges::find_if(changed, [](const auto& file) { return !file.second; });
  Json changes = Json::array();
  for (const auto& [path, text] : changed) {
    if (!text || text == before.Text(path)) continue;
    const bool is_moved = gone != changed.end() && !before.Text(path) &&
                          ExtensionOf(path) == ExtensionOf(gone->first);
    const std::string& source = is_moved ? gone->first : path;
    if (!before.Text(source)) changes.push_back({{"kind", "create"}, {"uri", uri(path)}});
    if (text != before.Text(source))
      changes.push_back(ReplaceText(uri(source), before.Text(source).value_or(""), *text));
    if (is_moved)
      changes.push_back({{"kind", "rename"}, {"oldUri", uri(source)}, {"newUri", uri(path)}});
  }
  return {{"documentChanges", changes}};
}

}  // namespace weir::lsp
