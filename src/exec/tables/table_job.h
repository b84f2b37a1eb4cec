#pragma once

#include "exec/attempt.h"
#include "exec/tables/run_tables.h"

// The steps by which the attempt of a node with a table differs from any other's.
namespace weir::exec {

// Has its job take the first output into the table, and its load fetch only what has changed.
protocol::Accumulation& AddAccumulation(const NodeWork& work, Attempt& attempt);

// Once its loads are done, and before its job starts.
void PassOnRemovals(Attempt& attempt);

// After the attempt has succeeded: hands the new parts to the store, and says what the table would
// become.
RunTables::Next TakeTable(const NodeWork& work, const Attempt& attempt,
                          const protocol::Reply& reply, store::NodeReport& report);

}  // namespace weir::exec
