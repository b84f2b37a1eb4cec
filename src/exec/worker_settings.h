#pragma once

#include <string>

#include "graph/flow.h"
#include "protocol/jobs.h"
#include "store/store.h"

namespace weir::exec {

// For a worker that only reads. If the host confines it, it can reach only what the caller adds.
protocol::Settings ReaderSettings(const std::string& resources,
                                  const graph::HostPolicy& host = *graph::HostPolicy::OwnMachine());

// For the flow's own worker. A `memory_limit` beats the flow's.
protocol::Settings FlowSettings(const graph::Flow& flow, store::Store& store,
                                store::Store::Access access, const std::string& memory_limit);

}  // namespace weir::exec
