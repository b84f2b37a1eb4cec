#pragma once

#include <vector>

#include "exec/attempt.h"

// For the kinds of node whose queries this machine's worker runs, and whose outputs are files.

namespace weir::exec {

// Gives the attempt the loads of the node's database reads, and a NodeJob with a task for each
// query.
protocol::NodeJob& PlanLocalJob(const NodeWork& work, Attempt& attempt);

// Lets the attempt's job use the parts that earlier runs have left, and leave its own. Without that
// each output is one file.
void OfferParts(const NodeWork& work, Attempt& attempt);

// Before the node's jobs are planned, so that remote files that it has need not be fetched.
NodeParts& OpenParts(const NodeWork& work, const plan::Recipe& recipe);

// Hands the files that the job has written to the store. An accumulated table is left to TakeTable.
std::vector<store::Output> StageOutputFiles(const NodeWork& work, const Attempt& attempt,
                                            const protocol::Reply& reply);

}  // namespace weir::exec
