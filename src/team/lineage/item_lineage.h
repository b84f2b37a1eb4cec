#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "team/auth/authorized_session.h"

namespace weir::team {

struct FailedRun {
  std::string item;  // The node whose last run it is.
  std::string run;
  int64_t ended = 0;
};

enum class ItemFreshness { kFresh, kBehind, kFailed, kNever };

std::string_view NameOf(ItemFreshness freshness);

struct LineageNode {
  ShownItem shown;
  std::optional<ItemFreshness> freshness;  // A connection has none.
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

enum class LineageDirection { kUpstream, kDownstream, kBoth };

// Refuses an unknown name.
LineageDirection LineageDirectionNamed(std::string_view name);

// It is made only of what the user may see, so a path through anything else ends there. `focus` is
// an item, or empty for all.
Lineage GetLineage(const Caller& caller, const std::string& focus, LineageDirection direction);

}  // namespace weir::team
