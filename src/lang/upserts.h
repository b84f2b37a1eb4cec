#pragma once

#include <optional>
#include <string_view>

#include "sql/tokens.h"

// The databases' own ways to update or insert rows. No node may use one, and whoever tries wants a
// merge.

namespace weir::lang {

struct Upsert {
  size_t token = 0;       // Where its words start.
  std::string_view name;  // As in "ON CONFLICT".
};

std::optional<Upsert> FindUpsert(sql::Tokens statement);

constexpr const char* kUpsertHint =
    "to update or insert rows, use the template export_table with mode: merge and a key";

}  // namespace weir::lang
