#pragma once

#include <memory>
#include <string>
#include <vector>

#include "worker/drivers/staged_merge.h"

namespace weir::worker {

// The stage goes to the database that is attached as weir_stage. `collations` are those of the
// write's columns, which SQLite does not copy to a new table.
std::unique_ptr<StagedMerge> StartSqliteMerge(const TableWrite& write,
                                              std::vector<std::string> collations,
                                              MergeSession session);

}  // namespace weir::worker
