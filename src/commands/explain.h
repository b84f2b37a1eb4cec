#pragma once

#include <string>
#include <vector>

#include "commands/run_flow.h"

namespace weir::commands {

// What a run would do with a node.
struct Intent {
  enum class Action { kRun, kFuse, kReuse };

  std::string id;
  Action action = Action::kRun;
  std::string reason;
  std::string storage;  // Why it is stored, or which nodes compute it; empty when it is reused.
  Effort effort;
};

// Parents first. It runs nothing and changes nothing.
std::vector<Intent> ExplainRun(const RunOptions& options);

}  // namespace weir::commands
