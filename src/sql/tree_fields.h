#pragma once

#include <nlohmann/json.hpp>
#include <string_view>

// DuckDB's parse tree leaves out the fields that are null or empty. These read them as such.

namespace weir::sql {

using Json = nlohmann::json;

inline const Json& Field(const Json& object, const char* key) {
  static const Json absent;
  const auto found = object.find(key);
  return found == object.end() ? absent : *found;
}

inline std::string_view Text(const Json& object, const char* key) {
  const Json& field = Field(object, key);
  return field.is_string() ? field.get_ref<const std::string&>() : std::string_view();
}

}  // namespace weir::sql
