#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "editor/edits/flow_editor.h"
#include "exec/worker_pool.h"
#include "graph/flow.h"

// Changes to a project's files. Each is made whole or refused, and never over a change that its
// author has not seen.

namespace weir::editor {

struct Saved {
  std::string version;  // Of the graph, now.
  std::vector<FileText> undo;
  std::vector<std::string> added;
  std::vector<store::NodeRename>
      renamed;  // In their order. Results and history have followed them.
};

// Only moves need no `version`.
Saved EditFlow(exec::WorkerPool& pool, const graph::FlowOptions& options,
               const std::optional<std::string>& version, const std::vector<Value>& edits);

std::vector<CopiedNode> CopyNodes(exec::WorkerPool& pool, const graph::FlowOptions& options,
                                  const std::vector<std::string>& ids);
// Saves what `change` puts into a draft of the flow's folder.
void ChangeProjectFiles(const graph::FlowOptions& options,
                        const std::function<void(Draft&)>& change);

// These take code, the flow's file, its components, its unit tests and its layout.
FileText ReadProjectFile(const graph::FlowOptions& options, const std::string& path);
// `renamed` says which ids the files change, as those of an undo may. It is refused unless they do.
Saved SaveProjectFiles(const graph::FlowOptions& options, const std::vector<FileText>& files,
                       const std::vector<store::NodeRename>& renamed = {});

struct ProjectFiles {
  std::vector<std::string> files;  // Its own first, and then the SQL files.
  std::vector<Diagnostic> problems;
  std::vector<std::string> tables;       // That it publishes.
  std::optional<std::string> published;  // The file, if it is there.
};

ProjectFiles ListProjectFiles(exec::WorkerPool& pool, const graph::FlowOptions& options);

// Writes an empty flow, and returns its path, if `path` is a folder with neither one nor code.
std::optional<std::string> StartFlow(const std::string& path);

struct DataUpload {
  std::string name;
  bool replace = false;
  std::optional<std::string> version;  // Of the only file that it may replace.
};

// `write` fills the file. Returns its path, as a file parameter takes it.
std::string SaveUpload(const graph::FlowOptions& options, const DataUpload& upload,
                       const std::function<void(const File&)>& write);

struct DataFiles {
  std::vector<std::string> names;
  std::map<std::string, std::string> versions;  // Of those that an upload can replace.
};

// Of the project, or of a folder connection.
DataFiles ListDataFiles(const graph::FlowOptions& options, const std::string& connection);

}  // namespace weir::editor
