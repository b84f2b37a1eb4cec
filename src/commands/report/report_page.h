#pragma once

#include <string>

#include "commands/report/flow_report.h"

namespace weir::commands {

// A page that has no script and loads nothing.
std::string ReportPage(const FlowReport& report);

}  // namespace weir::commands
