#pragma once

#include "graph/flow.h"
#include "store/history.h"

namespace weir {

// Gives the record of a run, and each of its nodes, the sources that decide who may see them.
void NoteSources(const Flow& flow, RunRecord& run);

}  // namespace weir
