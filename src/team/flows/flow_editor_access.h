#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "editor/live_run.h"
#include "team/auth/authorized_session.h"

// The rights, the audit log and the schedules around what the flow editor does to a hosted flow.

namespace weir::team {

// Calls `answer` with a slot among the editors' questions, if the user has that right to the flow.
void AskAboutFlow(const Caller& caller, const std::string& id, Level level,
                  const std::function<void()>& answer);

// Calls `read`, which shows the flow's data, and notes that in the audit log. Neither function is
// called for a user who may not see the flow.
void ReadFlowData(const Caller& caller, const std::string& id,
                  const std::function<Details()>& describe, const std::function<void()>& read);

struct FlowChange {
  std::vector<std::string> files;
  std::vector<std::pair<std::string, std::string>> renamed;  // Each node's old id, and its new one.
};

// Calls `change`, which saves files of the flow, and records what it did. A file is not in a
// transaction, so other users' schedules go off first, unless it only moves nodes on the canvas.
void ChangeHostedFlow(const Caller& caller, const std::string& id, bool only_moves_nodes,
                      const std::function<FlowChange()>& change);

// Whether whoever has this session or token may go on following the flow's events.
bool MayStillWatchFlow(Team& team, const std::string& secret, const std::string& id);

// Without its problems, unless the user may read all its sources.
editor::RunState RunStateAsSeenBy(const Caller& caller, editor::RunState state);

}  // namespace weir::team
