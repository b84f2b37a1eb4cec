#pragma once

#include <vector>

#include "exec/column_inference.h"
#include "exec/run_services.h"
#include "store/node_report.h"

// A node's rules are no part of its recipe. They are checked on its stored result, by side jobs, so
// a new rule or a change in a table that one refers to computes nothing again. What the rows showed
// is kept with a digest of the rules and of those rows.

namespace weir::exec {

// Adds a test for each rule to the report, and fails it if one that is an error is broken.
// `results` has the node's own and its parents'.
void CheckNodeRules(RunServices& services, size_t node, const store::Results& results,
                    store::NodeReport& report);

// The same from what an earlier run has found, without a worker. False if that is of other rules or
// other rows. `own` is the node's result.
bool RecallNodeRules(RunServices& services, size_t node, const store::Result& own,
                     const store::Results& inputs, store::NodeReport& report);

// What the columns alone show: a rule that cannot be evaluated, or a note on a column that is not
// there.
std::vector<Diagnostic> JudgeColumnNotes(const graph::Flow& flow, size_t node,
                                         const std::vector<BoundNode>& bound);

}  // namespace weir::exec
