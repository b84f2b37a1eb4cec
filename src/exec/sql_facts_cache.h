#pragma once

#include <functional>
#include <string>
#include <vector>

#include "exec/worker_pool.h"
#include "sql/facts.h"
#include "store/store.h"

namespace weir::exec {

using SqlParser = std::function<protocol::Reply::Body(const protocol::ParseJob& job)>;

// The facts of each text. `parse` is asked only for those that neither `store` nor `pool`
// remembers. Either may be null.
std::vector<sql::Facts> LookUpFacts(const std::vector<std::string>& sql, store::Store* store,
                                    WorkerPool* pool, const SqlParser& parse);

}  // namespace weir::exec
