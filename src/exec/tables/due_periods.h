#pragma once

#include <string>
#include <vector>

#include "exec/run_services.h"

namespace weir::exec {

// A request to compute periods again. It is a kept part of its node until the table has taken them.
struct Backfill {
  graph::Period range;
  int64_t asked_at = 0;     // Periods that were computed for an earlier request do not count.
  bool has_failed = false;  // To ask for it again then starts it anew, since the source was mended.
};

// What a run has to compute for a node with periods.
struct DuePeriods {
  struct Due {
    graph::Period period;
    bool is_lookback = false;  // It is due for no other reason.
    int64_t asked_at = 0;      // Of the last backfill that has it; 0 for none.
  };

  std::vector<graph::Period> finished;
  std::vector<Due> due;  // Oldest first.
  std::string code;      // A table whose periods have other code needs them all again.
  bool is_new_code = false;
  std::string code_above;
  std::vector<Backfill> backfills;  // This run's, and those that are unfinished.
};

// `parts` are the node's, which remember each backfill that was stopped.
DuePeriods FindDuePeriods(RunServices& services, size_t node, const NodeParts& parts);

// So that the next run finishes it, should this one not.
// Returns the key of its part.
std::string RememberBackfill(const Backfill& backfill, NodeParts& parts);

// Why the node runs though its recipe is the same; empty if it need not.
std::string WhyPeriodsAreDue(const DuePeriods& periods, const plan::SqlTraits& traits);

}  // namespace weir::exec
