#pragma once

#include <string>

#include "worker/tables/source_reader.h"

namespace weir {

// Loads the job's table so that it equals a full load, and fetches only what changed where it can.
Transferred LoadIncrementally(SourceReader& reader, const std::string& query);

}  // namespace weir
