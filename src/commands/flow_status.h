#pragma once

#include <string>
#include <vector>

#include "commands/flow_session.h"

// What the freshness walk finds of each node's last result, in words. It changes nothing.

namespace weir::commands {

struct Freshness {
  enum class State { kValid, kStale, kNew };

  std::string id;
  State state = State::kNew;
  std::string reason;
};

struct FlowFreshness {
  std::vector<Freshness> nodes;          // Parents first.
  std::vector<std::string> undelivered;  // Destinations that a run has not reached yet.
};

FlowFreshness FlowStatus(const graph::FlowOptions& options);
// What a node that runs every time counts as, when nothing has changed. It keeps its reason.
enum class Volatile { kStale, kValid };
// By node index, for the `wanted` nodes and their ancestors.
std::vector<Freshness> Assess(FlowSession& session, std::vector<bool> wanted,
                              Volatile volatile_is = Volatile::kStale);
// The errors of the node's last run, if it failed with the SQL that the node has now and the
// node has no result that a run would reuse.
std::vector<Diagnostic> StandingErrors(FlowSession& session, size_t node);
}  // namespace weir::commands
