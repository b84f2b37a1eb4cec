#pragma once

#include <string>
#include <vector>

#include "graph/flow.h"

namespace weir::commands {

struct FlowCheck {
  // A node whose SQL could not be bound. Nor could that of the nodes that read it.
  struct Gap {
    std::string node;
    std::string reason;
  };

  std::vector<Diagnostic> problems;
  std::vector<Gap> gaps;
};

// It runs nothing, connects to nothing and changes nothing.
FlowCheck CheckFlow(const graph::FlowOptions& options);

}  // namespace weir::commands
