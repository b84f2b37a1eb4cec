#pragma once

#include <string>
#include <vector>

#include "exec/run_report.h"
#include "store/history.h"

// Runs and problems as `--json` prints them, and as the API has them.

namespace weir::commands {

std::string ToJson(const store::NodeReport& node);
std::string ToJson(const exec::RunReport& run);
std::string ToJson(const store::RunRecord& run, bool with_nodes);
std::string ToJson(const std::vector<Diagnostic>& problems);

}  // namespace weir::commands
