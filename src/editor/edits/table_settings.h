#pragma once

#include <optional>

#include "base/table_mode.h"
#include "base/value.h"

// The keys of a node's entry that give it an accumulated table. They are read as they are written,
// so that a form can show settings that are incomplete or wrong.

namespace weir::editor {

std::optional<TableMode> TableModeOf(const Value& entry);
// One map, by the names that the edit `set_table` takes.
Value TableSettingsOf(const Value& entry);

}  // namespace weir::editor
