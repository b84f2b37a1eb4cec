#pragma once

#include <string>

#include "exec/run_report.h"

namespace weir::commands {

// A suite for each node, with a case for the node itself and one for each of its tests and rules.
std::string ToJUnit(const exec::RunReport& run);

}  // namespace weir::commands
