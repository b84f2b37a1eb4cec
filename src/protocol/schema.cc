#include "protocol/schema.h"

#include <nlohmann/json.hpp>

#include "base/text.h"

namespace weir::protocol {

std::vector<Column> StoredColumns(const std::string& schema) {
  std::vector<Column> columns;
  for (const nlohmann::json& column : nlohmann::json::parse(schema))
    columns.push_back({column.at("name"), column.at("type")});
  return columns;
}

std::string SchemaOf(const std::vector<Column>& columns) {
  auto schema = nlohmann::json::array();
  for (const Column& column : columns)
    schema.push_back({{"name", column.name}, {"type", column.type}});
  return schema.dump();
}

bool IsNumeric(const Column& column) {
  const std::string& type = column.type;
  return type.find('[') == std::string::npos &&
         IsOneOf(type.substr(0, type.find('(')),
                 "TINYINT SMALLINT INTEGER BIGINT HUGEINT UTINYINT USMALLINT UINTEGER UBIGINT "
                 "UHUGEINT FLOAT DOUBLE DECIMAL");
}

bool IsTemporal(const Column& column) {
  return column.type == "DATE" ||
         (column.type.starts_with("TIMESTAMP") && !column.type.ends_with(']'));
}

bool IsNumberOrTime(std::string_view type) {
  return !type.ends_with(']') &&
         (type.ends_with("INT") || type.ends_with("INTEGER") || type.starts_with("DECIMAL") ||
          type.starts_with("TIME") || IsOneOf(type, "FLOAT DOUBLE DATE"));
}

std::vector<Column> TurnedToText(std::vector<Column> before, const std::vector<Column>& now) {
  std::erase_if(before, [&](const Column& old) {
    return !IsNumberOrTime(old.type) || std::ranges::none_of(now, [&](const Column& column) {
      return SameWord(column.name, old.name) && IsOneOf(column.type, "VARCHAR JSON");
    });
  });
  return before;
}

}  // namespace weir::protocol
