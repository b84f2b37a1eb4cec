#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/auth/authorized_session.h"

namespace weir {

struct FailedRun {
  std::string item;  // The node whose last run it is.
  std::string run;
  int64_t ended = 0;
};

struct LineageNode {
  Shown shown;
  std::string freshness;  // fresh, behind, failed or never; empty for a connection.
  int64_t succeeded = 0;
  bool has_contract = false;
  bool is_scheduled = false;
  std::optional<FailedRun> failure;  // Its own, or else the latest of those upstream.
};

struct LineageEdge {
  std::string from;
  std::string to;
  bool is_data = true;  // Otherwise a group runs a cell.

  auto operator<=>(const LineageEdge&) const = default;
};

struct Lineage {
  std::vector<LineageNode> nodes;
  std::vector<LineageEdge> edges;
  size_t total = 0;
};

// It is made only of what the user may see, so a path through anything else ends there. `focus` is
// an item, or empty for all; `direction` is upstream, downstream or both.
Lineage GetLineage(const Caller& caller, const std::string& focus, const std::string& direction);

}  // namespace weir
