#pragma once

#include <optional>

#include "base/observed_files.h"
#include "commands/run_flow.h"
#include "commands/run_record.h"

// A run that had nothing to do is saved with every answer that the file system gave it. While those
// answers stay the same, so does its outcome, and the next such run need not load the flow. Whoever
// else opens the store to write removes the saved run.

namespace weir::commands {

// The report of the saved run, now in history once more, if it holds for these options.
std::optional<exec::RunReport> RepeatIdleRun(const RunOptions& options,
                                             const RunRecorder& recorder);

// For a run that computed, moved and delivered nothing. It may decline.
void SaveIdleRun(const RunOptions& options, store::Store& store, const exec::RunReport& report,
                 FileObserver& observer);

}  // namespace weir::commands
