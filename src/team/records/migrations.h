#pragma once

#include "base/sqlite.h"

namespace weir::team {

// Brings a team's database to the current format. Refuses one that a later release wrote.
void MigrateRecords(SqliteDatabase& database);

}  // namespace weir::team
