#pragma once

#include <map>
#include <string>
#include <vector>

#include "graph/flow.h"

namespace weir::graph {

// A flow's problems by whom they keep from running, so that the rest of it can still be used.
class Faults {
 public:
  Faults(const Flow& flow, const Problems& problems);

  const std::vector<Diagnostic>& of_flow() const { return of_flow_; }
  // Of a node or a component's use, with those of the uses around it and the nodes inside it.
  std::vector<Diagnostic> Of(const std::string& id) const;
  // Whether it is compiled and connected. Its ancestors may not be.
  bool IsUsable(size_t node) const { return usable_[node]; }

 private:
  std::vector<Diagnostic> of_flow_;
  std::map<std::string, std::vector<Diagnostic>> by_id_;
  std::vector<bool> usable_;
};

bool HasError(const std::vector<Diagnostic>& problems);

}  // namespace weir::graph
