#include "base/text.h"
#include "commands/connections.h"
#include "editor/connection_settings.h"
#include "editor/saving.h"
#include "http/editor.h"

namespace weir {
namespace {

Answer ListData(Editor& editor, const Call& call) {
  const DataFiles files = ListDataFiles(editor.FlowOf(call), call["connection"]);
  return Json{{"names", files.names}, {"versions", files.versions}};
}

Answer UploadData(Editor& editor, const Call& call) {
  const DataUpload upload{call["name"], call["replace"] == "true", call.Find("version")};
  return Json{{"path", SaveUpload(editor.FlowOf(call), upload,
                                  [&](const File& file) { call.ReadInto(file); })}};
}

AskedChange ChangeOfUpload(const Call& call) {
  return {.files = {"data/" + call["name"]}};
}

Answer ListFiles(Editor& editor, const Call& call) {
  const ProjectFiles listed = ListProjectFiles(editor.pool, editor.FlowOf(call));
  return Json{{"files", listed.files},
              {"problems", Encode(listed.problems)},
              {"tables", listed.tables},
              {"is_published", listed.published.has_value()}};
}

Answer DownloadPublished(Editor& editor, const Call& call) {
  const std::optional<std::string> path =
      ListProjectFiles(editor.pool, editor.FlowOf(call)).published;
  if (!path) throw Error::NotFound("nothing has been published yet");
  return Answer::Download(*path, NameOf(*path));
}

Answer ListTheConnections(Editor& editor, const Call& call) {
  const ConnectionsFile file = ReadConnectionSettings(editor.FlowOf(call));
  const auto encode = [](const ConnectionSettings& connection) {
    return Json{{"name", connection.name},
                {"type", connection.type},
                {"settings", Encode(connection.settings)},
                {"problems", Encode(connection.problems)}};
  };
  return Json{{"version", file.version},
              {"connections", EncodeEach(file.connections, encode)},
              {"types", EncodeConnectionTypes(ConnectionTypes())}};
}

Answer TestTheConnection(Editor& editor, const Call& call) {
  return editor.Queued(call, [&] {
    const ConnectionInfo info =
        ListConnections(editor.FlowOf(call), true, call["connection"]).at(0);
    if (!info.problems.empty()) throw Error(Error::Kind::kFailed, info.problems);
    return Answer();
  });
}

Answer BrowseTheConnection(Editor& editor, const Call& call) {
  std::vector<std::string> path = {call["connection"]};
  if (call.Find("schema")) path.push_back(call["schema"]);
  return editor.Queued(call, [&] {
    return Json{
        {"names", EncodeEach(BrowseConnection(editor.FlowOf(call), path).entries,
                             [](const LoadedColumn& entry) { return entry.name; })}};
  });
}

}  // namespace

Json EncodeConnectionTypes(const std::vector<std::string>& types) {
  Json keys;
  for (const std::string& type : types) keys[type] = Split(ConnectionKeys(type), ' ');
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

}  // namespace weir
