#pragma once

#include "exec/run_report.h"
#include "exec/run_services.h"

// A run that fails is finished by later ones, each of which may select only some of its exports.
// Until then, the appends that got through must be remembered, or a retry would repeat them.

namespace weir::exec {

// Whether any of these nodes appends to a table. No other flow has anything to remember.
bool HasAppends(const std::vector<graph::Node>& nodes);

// Records how the run's exports ended. Returns whether its appends must still be remembered: it
// has failed, or it retried only a part of one that had.
bool RecordRetries(RunServices& services, const std::vector<graph::Node>& nodes,
                   const RunReport& report);

}  // namespace weir::exec
