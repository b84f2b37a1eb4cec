#pragma once

#include <optional>
#include <string>

#include "store/store.h"

// The results that a flow's last run read from databases, for `weir run --resume`. That run may
// have been killed, so history need not know of it.

namespace weir::store {

// As a run starts that reads afresh.
void ForgetLastReads(Store& store, const FlowId& flow_id);
// Part of the caller's transaction.
void AddLastRead(Store& store, const FlowId& flow_id, const std::string& node, int64_t result);
// Only if it has this key, and is intact.
std::optional<Result> FindLastRead(Store& store, const FlowId& flow_id, const std::string& node,
                                   const std::string& key);

}  // namespace weir::store
