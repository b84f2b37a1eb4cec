#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/table_mode.h"
#include "graph/incremental.h"
#include "graph/periods.h"
#include "graph/value_fields.h"

namespace weir::graph {

// Makes a node's first output an accumulated table: data that each run adds to, and not a result
// that it replaces. Which of the fields count depends on the mode.
struct TableSettings {
  // What a history does with a key that no longer comes.
  enum class Deletes { kCloseUnlessAll, kApply, kKeep };

  TableMode mode = TableMode::kAppend;
  std::vector<std::string> key;
  std::string changed_at;
  Deletes deletes = Deletes::kCloseUnlessAll;

  std::optional<Calendar> calendar;
  int64_t lookback = 0;

  Incremental incremental;

  int64_t earlier_states = 10;
  std::string written;  // For a recipe.
  Location location;
};

// From a node's `accumulate`, `periods` or `incremental`. Nothing without one, or after an error.
std::optional<TableSettings> ReadTableSettings(const Fields& entry, const std::string& timezone,
                                               lang::VariableResolver& variables,
                                               Problems& problems);

}  // namespace weir::graph
