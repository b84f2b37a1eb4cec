#pragma once

#include "plan/checked_flow.h"
#include "sql/row_filter.h"

namespace weir::plan {

// For a node that only passes on a table of a database, as load_table does: the rows of it that any
// of its readers needs.
sql::RowFilter FilterOfReaders(const CheckedFlow& checked, size_t node);

}  // namespace weir::plan
