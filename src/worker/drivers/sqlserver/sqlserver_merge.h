#pragma once

#include <memory>

#include "worker/drivers/staged_merge.h"

namespace weir::worker {

// The stage lasts as long as the session.
std::unique_ptr<StagedMerge> StartSqlServerMerge(const TableWrite& write, MergeSession session);

}  // namespace weir::worker
