#pragma once

#include <set>
#include <string>
#include <vector>

#include "team/caller.h"
#include "team/lineage/open_lineage_events.h"

namespace weir::team {

// What a flow's saved files read and write, as far as the user's rights show.
struct FlowReach {
  std::vector<Item> datasources;
  std::set<std::string> reads;  // Connections, by name.
  std::set<std::string> writes;
  bool appends = false;
  RunTrace trace;
};

FlowReach ReachOf(const Caller& caller, const std::string& id, const std::string& environment);
// Of any item. Empty if an attempt that failed leaves nothing that the next would double.
std::string WhyUnsafeToRepeat(const Caller& caller, const std::string& id,
                              const std::string& environment);

}  // namespace weir::team
