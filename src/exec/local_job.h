#pragma once

#include <vector>

#include "exec/attempt.h"

// For the kinds of node whose queries this machine's worker runs, and whose outputs are files.

namespace weir::exec {

// Gives the attempt the loads of the node's database reads, and a NodeJob with a task for each
// query.
protocol::NodeJob& PlanLocalJob(const NodeWork& work, Attempt& attempt);

// Lets a partitioned node copy the parts of its last result whose rows are the same.
void ReuseParts(const NodeWork& work, Attempt& attempt);

// Hands the files that the job has written to the store.
std::vector<store::Output> StageOutputFiles(const NodeWork& work, const Attempt& attempt,
                                            const protocol::Reply& reply);

}  // namespace weir::exec
