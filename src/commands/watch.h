#pragma once

#include <string>
#include <vector>

#include "exec/worker_pool.h"
#include "graph/flow.h"

namespace weir::commands {

// Notices changes to what a canvas shows: the project's files, the data that they read, and runs.
// It asks the file system rather than listening, which also works on a network share.
class Watch {
 public:
  enum class Runs { kNoticed, kIgnored };

  Watch(exec::WorkerPool& pool, graph::FlowOptions options, Runs runs = Runs::kNoticed)
      : pool_(pool), options_(std::move(options)), runs_(runs) {}

  // Since the last call; true at the first.
  bool HasChanged();

 private:
  std::string Stamp() const;
  void FindPatterns();

  exec::WorkerPool& pool_;
  graph::FlowOptions options_;
  Runs runs_;
  std::vector<std::string> files_;
  std::vector<std::string> patterns_;
  std::string stamp_;
};

}  // namespace weir::commands
