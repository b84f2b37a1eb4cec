#include "base/text.h"
#include "commands/connections.h"
#include "editor/connection_settings.h"
#include "editor/saving.h"
#include "http/editor.h"

namespace weir::http {
namespace {

Answer ListData(Editor& editor, const Call& call) {
  const editor::DataFiles files = editor::ListDataFiles(editor.FlowOf(call), call["connection"]);
  return Json{{"names", files.names}, {"versions", files.versions}};
}

Answer UploadData(Editor& editor, const Call& call) {
  const editor::DataUpload upload{call["name"], call["replace"] == "true", call.Find("version")};
  return Json{{"path", editor::SaveUpload(editor.FlowOf(call), upload,
                                          [&](const File& file) { call.ReadInto(file); })}};
}

AskedChange ChangeOfUpload(const Call& call) {
  return {.files = {"data/" + call["name"]}};
}

Answer ListFiles(Editor& editor, const Call& call) {
  const editor::ProjectFiles listed = editor::ListProjectFiles(editor.pool, editor.FlowOf(call));
  return Json{{"files", listed.files},
              {"problems", Encode(listed.problems)},
              {"tables", listed.tables},
              {"is_published", listed.published.has_value()}};
}

Answer DownloadPublished(Editor& editor, const Call& call) {
  const std::optional<std::string> path =
      editor::ListProjectFiles(editor.pool, editor.FlowOf(call)).published;
  if (!path) throw Error::NotFound("nothing has been published yet");
  return Answer::Download(*path, NameOf(*path));
}

Answer ListTheConnections(Editor& editor, const Call& call) {
  const editor::ConnectionsFile file = editor::ReadConnectionSettings(editor.FlowOf(call));
  const auto encode = [](const editor::ConnectionSettings& connection) {
    return Json{{"name", connection.name},
                {"type", connection.type},
                {"settings", Encode(connection.settings)},
                {"problems", Encode(connection.problems)}};
  };
  return Json{{"version", file.version},
              {"connections", EncodeEach(file.connections, encode)},
              {"types", EncodeConnectionTypes(graph::ConnectionTypes())}};
}

Answer TestTheConnection(Editor& editor, const Call& call) {
  return editor.Queued(call, [&] {
    const commands::ConnectionInfo info =
        commands::ListConnections(editor.FlowOf(call), true, call["connection"]).at(0);
    if (!info.problems.empty()) throw Error(Error::Kind::kFailed, info.problems);
    return Answer();
  });
}

Answer BrowseTheConnection(Editor& editor, const Call& call) {
  std::vector<std::string> path = {call["connection"]};
  if (call.Find("schema")) path.push_back(call["schema"]);
  return editor.Queued(call, [&] {
    return Json{
        {"names", EncodeEach(commands::BrowseConnection(editor.FlowOf(call), path).entries,
                             [](const protocol::LoadedColumn& entry) { return entry.name; })}};
  });
}

}  // namespace

Json EncodeConnectionTypes(const std::vector<std::string>& types) {
  Json keys;
  for (const std::string& type : types) keys[type] = Split(graph::ConnectionKeys(type), ' ');
  return keys;
}

EditorOperations ProjectOperations() {
  return {{"listData", {ListData}},
          {"upload", {.serve = UploadData, .needs_disk_room = true, .changes = ChangeOfUpload}},
          {"listFiles", {ListFiles}},
          {"downloadPublished", {.serve = DownloadPublished, .audited_as = "published file"}},
          {"listConnections", {ListTheConnections}},
          {"testConnection", {TestTheConnection}},
          {"browseConnection", {BrowseTheConnection}}};
}

}  // namespace weir::http
