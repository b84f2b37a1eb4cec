#pragma once

#include <string>
#include <vector>

#include "graph/flow.h"
#include "store/collect.h"
#include "store/history.h"

// These work on a project's folder, whether or not its flow is valid.

namespace weir {

// Writes the example project, and returns its files. Overwrites nothing.
std::vector<std::string> InitProject(const std::string& folder);

std::vector<RunRecord> RunHistory(const FlowOptions& options, int64_t limit);
// `run` is a number or "last".
RunRecord ReadRun(const FlowOptions& options, const std::string& run);

Freed FreeUnusedResults(const FlowOptions& options, const Store::WaitNotice& on_wait);

}  // namespace weir
