#pragma once

#include <string>
#include <vector>

#include "sql/dialect.h"
#include "sql/row_filter.h"
#include "worker/drivers/source_column.h"
#include "worker/duck/connection.h"

namespace weir::worker {

// A condition for a database's WHERE that holds for every row that DuckDB would let through the
// filter. DuckDB still applies the filter, so this may hold for more. Empty for all rows.
std::string ConditionToSend(const sql::RowFilter& filter, const std::vector<SourceColumn>& columns,
                            sql::Dialect dialect, Connection& connection);

}  // namespace weir::worker
