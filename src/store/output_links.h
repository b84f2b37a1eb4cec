#pragma once

#include <map>
#include <string>

#include "store/commit.h"

namespace weir::store {

// Keeps outputs/<node>/<output>.parquet in step with a flow's results, and touches no other file
// there. That of an output of several parts is a folder. Where another flow of the project has that
// folder, it is outputs/<flow's file>/<node>/.
class OutputLinks {
 public:
  OutputLinks(Store& store, std::string flow);

  // Part of the caller's transaction: takes the node's folder if it is nobody's, or gives it up.
  void Claim(const NodeChange& change);
  void Update(const NodeChange& change);

 private:
  std::string AsideFolder(const std::string& node) const;

  Store& store_;
  std::string flow_;
  std::map<std::string, std::string> owners_;
  bool has_aside_;
};

// The links hold the rows of every stored result, which are not for a repository.
void HideOutputsFromGit(const std::string& project_folder);

}  // namespace weir::store
