#pragma once

#include "base/sqlite.h"

namespace weir::store {

// Brings the state database to the current format. Refuses one that a later release wrote.
void Migrate(SqliteDatabase& database);
// Whether Migrate would change it.
bool IsOutOfDate(SqliteDatabase& database);

}  // namespace weir::store
