#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "plan/checked_flow.h"
#include "store/result.h"

namespace weir::plan {

// What a user asks of a run.
struct RunChoices {
  std::vector<std::string> select;
  std::vector<std::string> exclude;
  std::optional<graph::Keep> keep;  // Beats the flow's.
  bool force = false;
  bool resume = false;  // What the last run read from databases is not read again.
  // Errors in nodes that are not selected do not refuse the run. With one, nothing is published.
  bool despite_other_errors = false;

  // For accumulated tables.
  std::vector<std::string> rebuild;  // These nodes start afresh.
  std::string backfill;              // The periods to do again, as FIRST..LAST or as one date.
  std::string start_from;  // An environment, whose tables are copied for the nodes that have none.
  bool accept_drift = false;  // An incremental load may change the rows that it has kept.
};

// By node index.
struct RunPlan {
  std::vector<bool> included;
  std::vector<std::string_view> why_stored;  // Empty for a node that is fused.
  bool force = false;
  bool resume = false;
  std::vector<bool> rebuilt;
  std::optional<graph::Period> backfill;
  bool accept_drift = false;
  std::vector<Diagnostic> warnings;
  // Results that stand for some of the nodes, which are then not included. Empty for none.
  store::Results given;
  bool is_trial = false;  // Nothing of it will be committed, so nothing is saved on the way.

  bool Fuses(size_t node) const { return why_stored[node].empty(); }
};

// Throws what refuses the run.
RunPlan PlanRun(const CheckedFlow& checked, const RunChoices& choices);

}  // namespace weir::plan
