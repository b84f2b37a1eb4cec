#pragma once

#include <string>
#include <vector>

#include "exec/node_preparer.h"

namespace weir::exec {

// What DuckDB's binder says of a node whose inputs have their columns and no rows.
struct BoundNode {
  std::vector<std::vector<Column>> outputs;  // Empty for one whose columns are not known.
  std::string unknown;                       // Why they are not, as in "it runs in Python".
  bool is_origin = false;                    // That cause, or the errors, are in this node.
  std::vector<Diagnostic> errors;            // A file that cannot be loaded is only a warning.
};

// By node index, for the `wanted` nodes and their ancestors. It runs no node and connects to
// nothing. With a pool, answers are remembered, and files that take long to read are given up.
// A run gives its `results`, in place of the last ones.
std::vector<BoundNode> InferColumns(RunServices& services, NodePreparer& preparer,
                                    std::vector<bool> wanted,
                                    const store::Results* results = nullptr);

}  // namespace weir::exec
