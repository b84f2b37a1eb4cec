#pragma once

#include <vector>

#include "base/clock.h"
#include "exec/node_preparer.h"
#include "store/commit.h"

namespace weir::exec {

// Whether a result of the node is what `--resume` reuses.
bool IsDatabaseRead(const plan::SqlTraits& traits);

// Saves finished results and parts while a run goes on, so that a kill costs little. No pointer
// moves, so readers see none of it.
class WorkSaver {
 public:
  WorkSaver(RunServices& services, const NodePreparer& preparer)
      : services_(services), preparer_(preparer) {}

  void NoteResult(size_t node);
  void NotePart() { Begin(); }
  // Waits a second after the first unsaved work, and longer on a slow disk. Results get their ids.
  void SaveIfDue(store::Results& results);

 private:
  void Begin();

  RunServices& services_;
  const NodePreparer& preparer_;
  std::vector<size_t> nodes_;
  std::optional<Stopwatch> since_unsaved_;
  int64_t last_save_milliseconds_ = 0;
};

}  // namespace weir::exec
