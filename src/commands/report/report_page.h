#pragma once

#include <string>

#include "commands/report/flow_report.h"

namespace weir {

// A page that has no script and loads nothing.
std::string ReportPage(const FlowReport& report);

}  // namespace weir
