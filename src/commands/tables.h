#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/table_mode.h"
#include "graph/flow.h"
#include "store/store.h"

// What can be done with the accumulated tables of a flow in one environment, besides running it.
namespace weir::commands {

struct StateSummary {
  int64_t number = 0;
  int64_t time = 0;  // Milliseconds since 1970.
  int64_t rows = 0;
  std::string cause;  // "run", "rebuild", "backfill", or as in "copy of prod".
  TableChanges changes;
  bool is_current = false;
};

struct TableSummary {
  std::string flow;  // Another than the one asked for, if that file is gone.
  std::string node;
  TableMode mode = TableMode::kAppend;
  bool is_orphan = false;            // No node fills it any longer.
  bool is_withheld = false;          // The user may not read its sources, and is shown no state.
  std::vector<StateSummary> states;  // The newest first. None before the node's first run.
};

// Those of the flow's nodes in their order, and then the orphans. The flow may have errors.
std::vector<TableSummary> ListTables(const graph::FlowOptions& options);

struct PeriodSummary {
  std::string start;  // In the flow's time zone: 2024-01-31, or for an hour 2024-01-31 09:00:00.
  std::optional<int64_t> rows;  // Nothing while the table lacks it.
  bool is_due = false;          // The next run computes it.
};

// The finished periods of a node that has `periods`, oldest first.
std::vector<PeriodSummary> ListPeriods(const graph::FlowOptions& options, const std::string& node);

// Makes a kept state the current one: `to`, or else the one that the current state came from. The
// state that this leaves is kept in turn.
TableSummary RollBackTable(const graph::FlowOptions& options, const std::string& node,
                           std::optional<int64_t> to, const store::Store::WaitNotice& on_wait);

// Deletes an orphan for good. That of a flow whose file is gone is named `FLOW:NODE`.
void DropTable(const graph::FlowOptions& options, const std::string& orphan,
               const store::Store::WaitNotice& on_wait);

// Gives an orphan to a node. A table that the node has already becomes an orphan under the old
// name.
void MoveTable(const graph::FlowOptions& options, const std::string& orphan,
               const std::string& node, const store::Store::WaitNotice& on_wait);

// Gives these nodes, or all that have a table there, a new state that is a copy of the one in the
// `from` environment. In a linked Git worktree that may be the main worktree's. Returns the nodes.
std::vector<std::string> CopyTables(const graph::FlowOptions& options, const std::string& from,
                                    const std::vector<std::string>& nodes,
                                    const store::Store::WaitNotice& on_wait);

}  // namespace weir::commands
