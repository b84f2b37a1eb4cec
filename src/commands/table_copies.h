#pragma once

#include <optional>
#include <string>

#include "commands/flow_session.h"

namespace weir::commands {

// The tables that a flow has in another environment, to start from. In a linked Git worktree they
// are the main worktree's, if that has any. They are only read.
class TableOriginals {
 public:
  // Refuses an environment without a table.
  TableOriginals(FlowSession& session, std::string environment);

  // Gives the node's table a new state, which is yet to be saved. False if there is none to copy.
  bool CopyTo(size_t node);

 private:
  FlowSession& session_;
  std::string environment_;
  std::optional<store::Store> lease_;  // On the main worktree.
  std::optional<store::AccumulatedTables> tables_;
};

}  // namespace weir::commands
