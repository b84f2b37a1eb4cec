#pragma once

#include <cstdint>
#include <mutex>
#include <set>
#include <string>

namespace weir::team {

class Team;

// Each hour, forgets runs that are older than the server keeps, and frees the results that no flow
// needs. It never waits for a flow, and comes back to one that was in use: a flow that is scheduled
// by the hour may be running at every sweep.
class OldResultSweeper {
 public:
  // Starts what is due, in the background. For a timer.
  void Tick(Team& team);

 private:
  void SweepFlows(Team& team);

  int64_t next_ = 0;
  std::mutex mutex_;
  std::set<std::string> flows_;  // Those that wait for their sweep.
};

}  // namespace weir::team
