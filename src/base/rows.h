#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/enum_names.h"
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

// The last two are what a program printed, and what it drew.
enum class MessageLevel : uint8_t { kInfo, kWarning, kError, kOutput, kFigure };

inline constexpr std::array<std::string_view, 5> kMessageLevels = {"info", "warning", "error",
                                                                   "output", "figure"};

inline std::string NameOf(MessageLevel level) {
  return std::string(NameIn(kMessageLevels, level));
}

struct Message {
  MessageLevel level = MessageLevel::kInfo;
  std::string text;
  WEIR_FIELDS(level, text)
};

}  // namespace weir
