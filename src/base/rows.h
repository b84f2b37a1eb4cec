#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/serialized_fields.h"

// A few rows as text, and what is said about them. Whole tables travel in files.

namespace weir {

struct Column {
  std::string name;
  std::string type;
  WEIR_FIELDS(name, type)
};

using Row = std::vector<std::optional<std::string>>;

inline uint64_t CountIn(const std::optional<std::string>& cell) {
  return std::stoull(cell.value_or("0"));
}

struct Rows {
  std::vector<Column> columns;
  std::vector<Row> rows;
  WEIR_FIELDS(columns, rows)
};

struct Message {
  // info, warning or error; or what a program printed or drew: output, or figure.
  std::string level;
  std::string text;
  WEIR_FIELDS(level, text)
};

}  // namespace weir
