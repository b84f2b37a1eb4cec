#pragma once

#include <memory>

#include "worker/drivers/staged_merge.h"

namespace weir::worker {

// All of its steps belong in one transaction, whose end drops the stage.
std::unique_ptr<StagedMerge> StartPostgresMerge(const TableWrite& write, MergeSession session);

}  // namespace weir::worker
