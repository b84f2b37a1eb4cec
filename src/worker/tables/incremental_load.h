#pragma once

#include <string>

#include "worker/tables/source_reader.h"

namespace weir::worker {

// Loads the job's table so that it equals a full load, and fetches only what changed where it can.
protocol::Transferred LoadIncrementally(SourceReader& reader, const std::string& query);

}  // namespace weir::worker
