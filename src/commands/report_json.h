#pragma once

#include <string>
#include <vector>

#include "exec/run_report.h"
#include "store/history.h"

// Runs and problems as `--json` prints them, and as the API has them.

namespace weir {

std::string ToJson(const NodeReport& node);
std::string ToJson(const RunReport& run);
std::string ToJson(const RunRecord& run, bool with_nodes);
std::string ToJson(const std::vector<Diagnostic>& problems);

}  // namespace weir
