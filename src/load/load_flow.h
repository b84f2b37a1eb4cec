#pragma once

#include <string>

#include "graph/flow.h"
#include "load/inferred_wires.h"

// Chooses the front end for a project's files. Each sets the flow's own settings and returns its
// NodeSpecs, which are all then built into a graph alike.

namespace weir::load {

// Whether there is a flow's file at `path`, or it is the one that a folder of code does without.
bool HasFlow(const std::string& path);
// Throws when there is no flow at `path`.
graph::FlowFile FindFlowFile(const std::string& path);

// Throws only when there is no flow at the path or an option is malformed. Without `facts`, the
// flow lacks the wires that only plain SQL gives, and the data files that only those lead to.
graph::Flow LoadFlow(const graph::FlowOptions& options, Problems& problems,
                     const FactsSource& facts = {});

}  // namespace weir::load
