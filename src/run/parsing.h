#pragma once

#include <string>
#include <vector>

#include "run/warm.h"
#include "sql/facts.h"
#include "store/store.h"

namespace weir {

// The facts of each text. The worker is asked only for those that neither `store` nor `warm`
// remembers. Either may be null.
std::vector<Facts> LookUpFacts(const std::vector<std::string>& sql, Store* store, Warm* warm,
                               const WorkerSource& worker);

}  // namespace weir
