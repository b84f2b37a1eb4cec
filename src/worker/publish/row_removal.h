#pragma once

#include <string>
#include <vector>

#include "worker/duck/connection.h"

namespace weir::worker {

// DuckDB only marks a deleted row, unless its whole row group goes. So this deletes each group that
// has one of the `removed` rows, and adds the group's other rows at the table's end. The table must
// have no marked rows yet. Returns where the rows that stay were, in their new order.
std::vector<protocol::RowRange> RemoveRows(Connection& connection, const std::string& table,
                                           const std::vector<protocol::RowRange>& removed);

}  // namespace weir::worker
