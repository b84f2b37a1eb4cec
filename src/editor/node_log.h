#pragma once

#include <optional>
#include <string>

#include "exec/run_report.h"
#include "exec/worker_pool.h"
#include "graph/flow.h"
#include "store/history.h"

namespace weir::editor {

// What goes with the badge and the rows that a node shows. History has no record of a reuse, so the
// node's last run may be about other rows, or about a failure that is over.
struct NodeLog {
  std::optional<store::RunRecord> run;  // With only that node.
  // In place of a run that no longer describes the node: what its result itself has kept.
  std::optional<store::RunNodeRecord> reused;
  std::optional<std::string> exported;  // The file that its last success left in the export folder.
};

NodeLog ReadNodeLog(exec::WorkerPool& pool, const graph::FlowOptions& options,
                    const std::string& node);

}  // namespace weir::editor
