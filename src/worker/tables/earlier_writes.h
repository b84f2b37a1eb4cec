#pragma once

#include <string>
#include <vector>

#include "protocol/jobs.h"
#include "worker/drivers/driver.h"

// What unfinished runs have written to a table, so that a retry does not write it again.

namespace weir::worker {

// Whether an earlier try at this write got through. If not, its witness goes.
bool WasWritten(Driver& driver, const protocol::WriteTableJob& job);

// A query for each of the earlier appends whose rows the table still has.
std::vector<std::string> AppendedBefore(Driver& driver, const protocol::WriteTableJob& job);

// A query for the rows that none of the appends had. The flow may have been edited since, so they
// are compared in the columns that all have, as the types that those have now.
std::string WithoutAppended(Connection& connection, const std::string& rows,
                            const std::vector<std::string>& appends);

}  // namespace weir::worker
