#pragma once

#include <functional>
#include <string>
#include <vector>

#include "graph/library.h"
#include "sql/facts.h"

namespace weir::load {

// The facts of each text, in order. The flow has its settings and its compiled nodes, but no wires.
using FactsSource =
    std::function<std::vector<sql::Facts>(const graph::Flow&, const std::vector<std::string>& sql)>;

// Wires each input, and each table of plain SQL, that has no wire to the node of that name, and
// adds a node for each data file that is named. Without `facts`, plain SQL gets no wires.
void InferWires(graph::Flow& flow, graph::Library& library, const FactsSource& facts,
                Problems& problems);

}  // namespace weir::load
