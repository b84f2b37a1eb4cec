#pragma once

#include <string>

#include "graph/flow.h"
#include "protocol/jobs.h"
#include "store/store.h"

namespace weir {

// For a worker that only reads. If the host confines it, it can reach only what the caller adds.
Settings ReaderSettings(const std::string& resources,
                        const HostPolicy& host = *HostPolicy::OwnMachine());

// For the flow's own worker. A `memory_limit` beats the flow's.
Settings FlowSettings(const Flow& flow, Store& store, Store::Access access,
                      const std::string& memory_limit);

}  // namespace weir
