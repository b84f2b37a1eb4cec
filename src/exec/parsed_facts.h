#pragma once

#include <string>
#include <vector>

#include "exec/worker_pool.h"
#include "sql/facts.h"
#include "store/store.h"

namespace weir {

// The facts of each text. The worker is asked only for those that neither `store` nor `pool`
// remembers. Either may be null.
std::vector<Facts> LookUpFacts(const std::vector<std::string>& sql, Store* store, WorkerPool* pool,
                               const WorkerSource& worker);

}  // namespace weir
