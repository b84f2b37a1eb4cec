#pragma once

#include <string>
#include <vector>

#include "base/value.h"
#include "exec/worker_process.h"

// The rows of a unit test, each a mapping of columns to values, as SQL.

namespace weir::commands {

// The columns that the rows name, with types that hold their values.
std::vector<Column> ColumnsOfRows(const Value& rows);

// A query of the rows, with NULL for what they leave out. It reports each name that is none of the
// `columns` of `owner`, as in "the input 'source'", and each value that its type would change.
std::string QueryOfRows(exec::Worker& worker, const Value& rows, const std::vector<Column>& columns,
                        const std::string& owner, Problems& problems);

}  // namespace weir::commands
