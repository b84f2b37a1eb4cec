#pragma once

#include <nlohmann/json_fwd.hpp>

#include "sql/facts.h"

namespace weir::sql {

// Fills in the facts' `column_names` and `whole_tables`. It may name too much, never too little.
void DrawColumnUse(const nlohmann::json& statement, Facts& facts);

}  // namespace weir::sql
