#pragma once

#include <memory>
#include <string>

#include "worker/drivers/staged_merge.h"

namespace weir::worker {

// Its Apply runs one MERGE, or none if no row would change. The caller drops the stage.
std::unique_ptr<StagedMerge> StartTrinoMerge(const TableWrite& write, std::string stage,
                                             MergeSession session);

}  // namespace weir::worker
