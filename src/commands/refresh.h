#pragma once

#include <optional>
#include <string>
#include <vector>

#include "exec/progress.h"
#include "exec/run_report.h"
#include "graph/flow.h"
#include "protocol/jobs.h"
#include "store/store.h"

// What can be done with an extract. `flow.path` is its file, or a folder that holds extract.toml.

namespace weir::commands {

struct RefreshOptions {
  graph::FlowOptions flow;
  bool full = false;
  std::vector<std::string> full_tables;  // `full` for these alone.
  bool accept_drift = false;
  store::Store::WaitNotice on_wait;
};

// Loads every table into a new file, checks it, and puts it in the place of the published one; or
// changes nothing but history.
exec::RunReport Refresh(const RefreshOptions& options, exec::Progress& progress);

// The published file first, if there is one, and then those that are kept.
struct Generations {
  std::string path;
  std::optional<protocol::Manifest> published;
  std::vector<protocol::Manifest> kept;
};

Generations ListGenerations(const graph::FlowOptions& options);

// Publishes a kept file again: generation `to`, or else the one that the published file replaced.
// The file that this replaces is kept in turn. Returns what is published now.
Generations RollBack(const graph::FlowOptions& options, std::optional<int64_t> to,
                     const store::Store::WaitNotice& on_wait);

}  // namespace weir::commands
