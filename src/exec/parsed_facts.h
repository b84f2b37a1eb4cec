#pragma once

#include <functional>
#include <string>
#include <vector>

#include "exec/worker_pool.h"
#include "sql/facts.h"
#include "store/store.h"

namespace weir {

using SqlParser = std::function<Reply::Body(const ParseJob& job)>;

// The facts of each text. `parse` is asked only for those that neither `store` nor `pool`
// remembers. Either may be null.
std::vector<Facts> LookUpFacts(const std::vector<std::string>& sql, Store* store, WorkerPool* pool,
                               const SqlParser& parse);

}  // namespace weir
