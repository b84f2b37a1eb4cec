#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "base/rows.h"

namespace weir {

// On one line. A file's name or a library's message may hold bytes that are not UTF-8, which are
// replaced.
std::string Dump(const nlohmann::ordered_json& json);

nlohmann::ordered_json RowAsObject(const std::vector<Column>& columns, const Row& row);

template <class T>
nlohmann::ordered_json OrNull(const std::optional<T>& value) {
  return value ? nlohmann::ordered_json(*value) : nlohmann::ordered_json();
}

}  // namespace weir
