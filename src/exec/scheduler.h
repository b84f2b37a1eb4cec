#pragma once

#include <string>
#include <vector>

#include "exec/open_flow.h"
#include "exec/run_report.h"
#include "store/commit.h"

namespace weir {

// Hears of a run as it goes.
class Progress {
 public:
  Progress() = default;
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  virtual ~Progress() = default;

  // A node ran, was computed inside a reader, or failed.
  virtual void NodeEnded(const NodeReport& node) = 0;
  // At least ten times a second while jobs run.
  virtual void Working(size_t done, size_t total, const std::vector<std::string>& running) = 0;
};

// By node index.
struct Plan {
  std::vector<bool> included;
  std::vector<std::string_view> why_stored;  // Empty for a node that is fused.
  bool force = false;
};

// The result of this recipe, if there is one to use. It may be a fused one even if `fused` is not.
std::optional<Result> FindReusable(OpenFlow& open, size_t node, const std::string& key, bool fused);

struct StagedExport {
  StagedFile staged_file;
  std::string schema;  // These two are of the rows for a table.
  std::string digest;
};

// By node index. Nothing in it is committed yet.
struct Execution {
  std::vector<NodeReport> reports;
  Results results;                                   // Of the nodes that succeeded.
  std::vector<std::optional<StagedExport>> exports;  // Those that the gate lets through.
  std::vector<std::optional<LoadedTable>> tables;    // Of an extract.
  bool interrupted = false;
};

Execution Execute(OpenFlow& open, const Plan& plan, Progress& progress);

}  // namespace weir
