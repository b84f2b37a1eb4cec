#pragma once

#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "base/text.h"
#include "protocol/jobs.h"

namespace weir {

// The columns in the schema of a stored result.
inline std::vector<Column> StoredColumns(const std::string& schema) {
  std::vector<Column> columns;
  for (const nlohmann::json& column : nlohmann::json::parse(schema))
    columns.push_back({column.at("name"), column.at("type")});
  return columns;
}

inline std::string SchemaOf(const std::vector<Column>& columns) {
  auto schema = nlohmann::json::array();
  for (const Column& column : columns)
    schema.push_back({{"name", column.name}, {"type", column.type}});
  return schema.dump();
}

inline bool IsNumberOrTime(std::string_view type) {
  return !type.ends_with(']') &&
         (type.ends_with("INT") || type.ends_with("INTEGER") || type.starts_with("DECIMAL") ||
          type.starts_with("TIME") || IsOneOf(type, "FLOAT DOUBLE DATE"));
}

// Those of the numbers and dates in `before` that are text `now`.
inline std::vector<Column> TurnedToText(std::vector<Column> before,
                                        const std::vector<Column>& now) {
  std::erase_if(before, [&](const Column& old) {
    return !IsNumberOrTime(old.type) || std::ranges::none_of(now, [&](const Column& column) {
      return SameWord(column.name, old.name) && IsOneOf(column.type, "VARCHAR JSON");
    });
  });
  return before;
}

}  // namespace weir
