#pragma once

#include <string>
#include <vector>

#include "plan/run_plan.h"

namespace weir::commands {

struct ListedNode {
  std::string id;
  std::string path;  // Of its code or its data; empty when it has neither.
  std::string description;
  std::vector<std::string> tags;
  std::vector<std::string> parents;
  std::vector<std::string> tests;
};

struct NodeList {
  std::vector<ListedNode> nodes;  // Parents first.
  std::vector<Diagnostic> warnings;
};

// The nodes of a run with these choices. It runs nothing.
NodeList ListNodes(const graph::FlowOptions& options, const plan::RunChoices& choices);

}  // namespace weir::commands
