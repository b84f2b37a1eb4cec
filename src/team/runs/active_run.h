#pragma once

#include <functional>
#include <string>

#include "team/auth/authorized_session.h"
#include "team/lineage/open_lineage_events.h"
#include "team/runs/run_records.h"

// The life of a run's record, whatever it runs.

namespace weir::team {

struct ActiveRun : ItemRun {
  RunTrace trace;
  RunLog log;
};

// Records it as waiting. `run` has at least its item.
ActiveRun NewRun(const Caller& caller, ItemRun run);
// It has a slot, and the user has the rights. Each retry begins again.
void BeginRun(const AuthorizedSession& session, const Item& item, ActiveRun& run);
// Records how `work` ends, unless it has itself, and tells whoever listens. Throws nothing of its.
// An end that cannot be recorded now is recorded as soon as it can be.
void RecordOutcomeOf(Team& team, ActiveRun& run, const std::function<void()>& work);
void SkipRun(Team& team, ItemRun& run, const std::string& why);

// For a server that starts. Returns the firings that had not begun, which still can.
std::vector<ItemRun> EndInterruptedRuns(Team& team);

}  // namespace weir::team
