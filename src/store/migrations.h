#pragma once

#include <span>

#include "store/sqlite.h"

namespace weir {

// Brings the state database to the current format. Refuses one that a later release wrote.
void Migrate(StateDatabase& database);
// Whether Migrate would change it.
bool IsOutOfDate(StateDatabase& database);
// The same as Migrate for any database. Step N turns format N into format N + 1.
void Migrate(StateDatabase& database, std::span<const char* const> steps, std::string_view what);

}  // namespace weir
