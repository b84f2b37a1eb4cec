#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "editor/live_run.h"

namespace weir::editor {

// One checkout of the project, with its own files and results.
struct Worktree {
  std::string flow_path;
  LiveRun run;
};

struct Branches {
  std::optional<std::string> current;  // Of the folder that is served.
  std::vector<std::string> names;
};

// A project that is open in the editor. Each Git branch other than the folder's own is edited in a
// worktree: the one that it has already, or else a new one under weir-data/worktrees.
class ServedProject {
 public:
  explicit ServedProject(graph::FlowOptions options);

  std::string name() const { return weir::NameOf(file_.folder); }
  const graph::FlowOptions& options() const { return options_; }

  // None outside Git.
  Branches ListBranches() const;
  void CreateBranch(const std::string& name, const std::string& from) const;
  // An empty branch is the folder that is served.
  Worktree& Open(const std::string& branch);

 private:
  std::string Git(std::vector<std::string> arguments) const;
  std::string CheckOut(const std::string& branch) const;

  graph::FlowOptions options_;
  graph::FlowFile file_;
  std::mutex mutex_;
  std::map<std::string, Worktree> worktrees_;  // By the path of the flow.
  // Where a branch was found, and the identity that its HEAD file had then.
  struct Place {
    std::string flow_path;
    std::string head;
    std::string identity;
  };
  std::map<std::string, Place> places_;
};

}  // namespace weir::editor
