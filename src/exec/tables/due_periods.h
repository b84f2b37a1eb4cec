#pragma once

#include <string>
#include <vector>

#include "exec/run_services.h"

namespace weir::exec {

// What a run has to compute for a node with periods.
struct DuePeriods {
  struct Due {
    graph::Period period;
    bool is_lookback = false;  // It is due for no other reason.
    std::string request;       // The backfill that asks for it, if one does.
  };

  std::vector<graph::Period> finished;
  std::vector<Due> due;  // Oldest first.
  std::string code;      // A table whose periods have other code needs them all again.
  bool is_new_code = false;
};

// `parts` are the node's, which remember each backfill that was stopped.
DuePeriods FindDuePeriods(RunServices& services, size_t node, const NodeParts& parts);

// So that the next run finishes it, should this one not.
void RememberBackfill(const graph::Period& range, NodeParts& parts);

// Why the node runs though its recipe is the same; empty if it need not.
std::string WhyPeriodsAreDue(const DuePeriods& periods, const plan::SqlTraits& traits);

}  // namespace weir::exec
