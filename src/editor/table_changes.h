#pragma once

#include <string>

#include "editor/live_run.h"

namespace weir::editor {

// A change of an accumulated table that takes no run.
struct TableChange {
  enum class Kind { kRollBack, kCopy, kMove, kDrop };

  Kind kind = Kind::kRollBack;
  std::string node;    // For all but a drop.
  std::string orphan;  // For a move and a drop.
  std::string from;    // For a copy, the other environment.
  int64_t state = 0;   // For a rollback.
};

// Throws a conflict while the flow has a run, in this program or in another.
void ChangeTable(LiveRun& run, const graph::FlowOptions& options, const TableChange& change);

}  // namespace weir::editor
