#pragma once

#include "graph/flow.h"

namespace weir::graph {

// Makes one workbook of the Excel exports that share a destination and differ in their sheet, and
// reports all others that would write to the same place.
void CheckDestinations(Flow& flow, Problems& problems);

}  // namespace weir::graph
