#pragma once

#include <set>
#include <string>
#include <vector>

#include "graph/flow.h"

namespace weir::commands {

// A project's repository as a Git commit has it, in a temporary folder that goes with this object.
// It changes nothing in the repository.
class CommitCopy {
 public:
  // A `ref` that only the remote `origin` has is found there, as in a fresh clone.
  CommitCopy(const std::string& project_folder, const std::string& ref);
  CommitCopy(const CommitCopy&) = delete;
  CommitCopy& operator=(const CommitCopy&) = delete;
  ~CommitCopy();

  // Where the copy has what the project has at this absolute path.
  std::string PathOf(const std::string& original) const { return root_ + original; }
  // Data that Git does not track belongs to every commit alike. This gives the copy those of the
  // files that the pattern matches from `folder`, which is the original's.
  void ShareUntracked(const std::string& folder, const std::string& pattern) const;

 private:
  std::string Git(std::vector<std::string> arguments) const;
  std::string FindCommit(const std::string& ref) const;

  std::string top_;  // Of the repository.
  std::string root_;
  std::set<std::string> tracked_;  // Now, by absolute path.
};

}  // namespace weir::commands
