#pragma once

#include <memory>

#include "worker/drivers/staged_merge.h"

namespace weir::worker {

// Its Stage belongs before the transaction, since a server with GTIDs may refuse a temporary table
// inside one. The stage lasts as long as the session.
std::unique_ptr<StagedMerge> StartMySqlMerge(sql::Dialect dialect, const TableWrite& write,
                                             MergeSession session);

}  // namespace weir::worker
