#pragma once

#include <string>

#include "commands/report/flow_report.h"

namespace weir::commands {

// An SVG element in which each node links to the anchor `node-ID`.
std::string DrawGraph(const std::vector<ReportedNode>& nodes);

}  // namespace weir::commands
