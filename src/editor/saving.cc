#include "editor/saving.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <unistd.h>

#include <filesystem>
#include <mutex>

#include "base/hash.h"
#include "base/hex.h"
#include "base/staged_file.h"
#include "base/text.h"
#include "commands/flow_session.h"
#include "editor/edits/flow_editor.h"
#include "exec/deliver/published_file.h"
#include "load/folder/found_nodes.h"
#include "load/load_flow.h"

namespace weir::editor {
namespace {

// Between a check of the versions and the renames, nobody else in this program saves.
std::mutex saving;

std::string Editable(const graph::FlowFile& flow, const std::string& written) {
  std::string path = NormalPath(written);
  PathInside(flow.folder, path);
  if (path == flow.name || path == graph::kLayoutFile ||
      IsOneOf(ExtensionOf(path), "sql py r js mjs") || IsUnitTestFile(path) ||
      (FolderOf(path) == "components" && ExtensionOf(path) == "yaml")) {
    return path;
  }
  throw Error::Refused(fmt::format("'{}' is not a file of the flow", written));
}

graph::Flow LoadAnyway(const graph::FlowOptions& options) {
  Problems unused;
  return load::LoadFlow(options, unused);
}

// A run that is going on would file its results under the old ids, so it is not waited for.
std::vector<FileText> SaveWithResults(Draft& draft, const store::FlowId& flow_id,
                                      const std::vector<store::NodeRename>& renamed) {
  const bool has_past = StatFile(JoinPath(draft.folder(), ".weir")) ||
                        StatFile(JoinPath(draft.folder(), kDataFolder));
  if (renamed.empty() || !has_past) return draft.Save();
  store::Store store(
      draft.folder(), store::Store::Access::kWrite, [](const std::string& /*holder*/) {
        throw Error::Refused("a node cannot be renamed or moved while the flow runs");
      });
  store.EndSnapshot();
  Transaction transaction(store.database(), Transaction::Kind::kWrite);
  for (const store::NodeRename& rename : renamed) store::MoveResults(store, flow_id.flow, rename);
  std::vector<FileText> undo = draft.Save();
  store::MoveTables(store, flow_id.flow, renamed);
  transaction.Commit();
  try {
    store::MoveOutputLinks(store, flow_id, renamed);
  } catch (const Error&) {
    // The edit is saved, and the next run makes the links.
  }
  return undo;
}

// The files must have each id that the renames end with, and none that they leave.
void CheckRenamesFit(graph::FlowOptions options, const Draft& draft,
                     const std::vector<store::NodeRename>& renamed) {
  options.unsaved = draft.Changed();
  const std::vector<std::string> ids = IdsOf(commands::WiredFlows().Load(options));
  std::map<std::string, bool> is_left;
  for (const store::NodeRename& rename : renamed) {
    is_left[rename.from] = true;
    is_left[rename.to] = false;
  }
  for (const auto& [id, left] : is_left) {
    if (Contains(ids, id) == left)
      throw Error::Refused(fmt::format("these files do not rename '{}'", id));
  }
}

std::string VersionOfData(const std::string& path) {
  const std::optional<FileStatus> status = StatFile(path);
  return status ? Digest(status->identity) : "";
}

void FindData(const std::string& root, const std::string& folder, size_t& budget,
              std::vector<std::string>& found) {
  constexpr size_t kMostFiles = 2000;
  for (const std::string& name : ListFolder(JoinPath(root, folder))) {
    if (found.size() == kMostFiles || budget == 0) return;
    --budget;
    const std::string path = JoinPath(folder, name);
    if (name[0] == '.' || IsOneOf(path, "outputs exports layout.json") || name == "node_modules" ||
        name == kDataFolder)
      continue;
    std::error_code unreadable;
    if (std::filesystem::is_directory(
            std::filesystem::symlink_status(JoinPath(root, path), unreadable))) {
      if (access(JoinPath(root, path).c_str(), R_OK | X_OK) == 0)
        FindData(root, path, budget, found);
    } else if (IsOneOf(ExtensionOf(name),
                       "csv tsv txt json ndjson jsonl parquet xlsx xlsm xls ods gz zst")) {
      found.push_back(path);
    }
  }
}

}  // namespace

Saved EditFlow(exec::WorkerPool& pool, const graph::FlowOptions& options,
               const std::optional<std::string>& version, const std::vector<Value>& edits) {
  const std::lock_guard lock(saving);
  const graph::FlowFile flow = load::FindFlowFile(options.path);
  Draft draft(flow.folder);
  draft.Text(flow.name);  // From here on, a change to it is a conflict.
  if (std::ranges::any_of(edits, [](const Value& edit) { return edit["op"].text != "move"; })) {
    if (!version) throw Error::Refused("an edit needs the version of the flow that it was made on");
    if (*version != GraphVersion(draft, flow.name)) {
      throw Error::Conflict("the flow was changed by something else, so this edit was not saved");
    }
  }
  FlowEditor editor(draft, options, pool);
  for (const Value& edit : edits) editor.Apply(edit);
  Saved saved{.added = editor.Finish(), .renamed = editor.renamed()};
  saved.undo = SaveWithResults(draft, {flow.name, options.environment}, saved.renamed);
  saved.version = GraphVersion(draft, flow.name);
  return saved;
}

std::vector<CopiedNode> CopyNodes(exec::WorkerPool& pool, const graph::FlowOptions& options,
                                  const std::vector<std::string>& ids) {
  Draft draft(load::FindFlowFile(options.path).folder);
  return FlowEditor(draft, options, pool).Copy(ids);
}

void ChangeProjectFiles(const graph::FlowOptions& options,
                        const std::function<void(Draft&)>& change) {
  const std::lock_guard lock(saving);
  Draft draft(load::FindFlowFile(options.path).folder);
  change(draft);
  draft.Save();
}

FileText ReadProjectFile(const graph::FlowOptions& options, const std::string& path) {
  const graph::FlowFile flow = load::FindFlowFile(options.path);
  const std::optional<std::string> text = Draft(flow.folder).Text(Editable(flow, path));
  return {path, text, VersionOf(text)};
}

Saved SaveProjectFiles(const graph::FlowOptions& options, const std::vector<FileText>& files,
                       const std::vector<store::NodeRename>& renamed) {
  const std::lock_guard lock(saving);
  const graph::FlowFile flow = load::FindFlowFile(options.path);
  Draft draft(flow.folder);
  for (const FileText& file : files) {
    const std::string path = Editable(flow, file.path);
    // A folder can do without one that discovers its nodes, so making that can be undone.
    const auto is_implied = [&] {
      return flow.name == graph::kDefaultFlow && !options.host->KeepsFlowInFolder() &&
             LoadAnyway(options).found && load::HasCodeFolder(flow.folder);
    };
    if (path == flow.name && !file.text && !is_implied())
      throw Error::Refused("the flow's own file cannot be removed");
    draft.Expect(path, file.version);
    draft.Put(path, file.text);
  }
  if (!renamed.empty()) CheckRenamesFit(options, draft, renamed);
  Saved saved{.undo = SaveWithResults(draft, {flow.name, options.environment}, renamed),
              .renamed = renamed};
  saved.version = GraphVersion(draft, flow.name);
  return saved;
}

ProjectFiles ListProjectFiles(exec::WorkerPool& pool, const graph::FlowOptions& options) {
  const commands::FlowSession session({.flow = options, .pool = &pool});
  const graph::Flow& flow = session.flow;
  ProjectFiles listed{{flow.file.name}, session.checked.problems().Sorted()};
  for (const std::string& file : Glob(flow.file.folder, "**/*.sql")) {
    if (IsPlainPath(file)) listed.files.push_back(file);
  }
  for (const graph::Node& node : flow.nodes) {
    if (std::holds_alternative<graph::ExtractTableNode>(node.kind))
      listed.tables.push_back(node.id);
  }
  if (!flow.publication) return listed;
  for (const graph::PublishedTable& table : flow.publication->tables)
    listed.tables.push_back(table.name);
  if (StatFile(exec::PublishedPath(flow))) listed.published = exec::PublishedPath(flow);
  return listed;
}

std::optional<std::string> StartFlow(const std::string& path) {
  if (!StatFile(path).value_or(FileStatus()).is_folder || load::HasCodeFolder(path))
    return std::nullopt;
  for (const char* name : {"flow.yaml", "pipeline.dag.yaml"}) {
    if (StatFile(JoinPath(path, name))) return std::nullopt;
  }
  WriteFile(JoinPath(path, "flow.yaml"), "nodes: []\n");
  return NormalPath(JoinPath(path, "flow.yaml"));
}

std::string SaveUpload(const graph::FlowOptions& options, const DataUpload& upload,
                       const std::function<void(const File&)>& write) {
  constexpr size_t kLongestName = 200;
  const std::string& name = upload.name;
  const auto is_odd = [](unsigned char c) { return c < ' ' || c == '/' || c == '\\'; };
  if (name.empty() || name.size() > kLongestName || name[0] == '.' ||
      std::ranges::any_of(name, is_odd) || name.find("{{") != std::string::npos) {
    throw Error::Refused(fmt::format("'{}' cannot name a file", name));
  }
  std::string path = "data/" + name;
  const std::string destination = JoinPath(LoadAnyway(options).resources, path);
  const auto check = [&] {
    if (!upload.replace && StatFile(destination)) throw Error::Conflict(path + " exists already");
    if (upload.version && *upload.version != VersionOfData(destination))
      throw Error::Conflict(path + " was changed by something else, so it was not replaced");
  };
  check();
  // Its own staged name, since two uploads of one file may overlap.
  const StagedFile staging(destination, RandomHex(16));
  MakeFolders(FolderOf(destination));
  write(File::Open(staging.staged(), O_WRONLY | O_CREAT | O_EXCL));
  Sync({staging.staged()});
  const std::lock_guard lock(saving);
  check();
  Replace(staging.staged(), destination);
  return path;
}

DataFiles ListDataFiles(const graph::FlowOptions& options, const std::string& connection) {
  graph::Flow flow = LoadAnyway(options);
  Problems unused;
  const graph::ConnectionEntry* entry =
      connection.empty() ? nullptr : flow.connections.Use(Value::Text(connection), false, unused);
  DataFiles found;
  size_t budget = 50'000;
  if (connection.empty() || (entry != nullptr && entry->type == "folder")) {
    FindData(entry != nullptr ? entry->root : flow.resources, "", budget, found.names);
  }
  std::ranges::sort(found.names);
  for (const std::string& name : found.names) {
    if (connection.empty() && FolderOf(name) == "data")
      found.versions[name] = VersionOfData(JoinPath(flow.resources, name));
  }
  return found;
}

}  // namespace weir::editor
