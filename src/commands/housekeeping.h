#pragma once

#include <string>
#include <vector>

#include "graph/flow.h"
#include "store/collect.h"
#include "store/history.h"

// These work on a project's folder, whether or not its flow is valid.

namespace weir::commands {

// Writes the example project, and returns its files. Overwrites nothing.
std::vector<std::string> InitProject(const std::string& folder);

std::vector<store::RunRecord> RunHistory(const graph::FlowOptions& options, int64_t limit);
// `run` is a number or "last".
store::RunRecord ReadRun(const graph::FlowOptions& options, const std::string& run);

store::Freed FreeUnusedResults(const graph::FlowOptions& options,
                               const store::Store::WaitNotice& on_wait);

}  // namespace weir::commands
