#include "worker/drivers/mysql/mysql_types.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

namespace weir::worker {
namespace {

constexpr unsigned kBinaryCharset = 63;

bool IsRealDay(std::string_view text) {
  const auto number = [&](size_t at, size_t size) {
    return std::stoi(std::string(text.substr(at, size)));
  };
  return number(0, 4) > 0 && (std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2)).ok();
}

}  // namespace

SourceColumn MapMySqlType(const MYSQL_FIELD& field) {
  SourceColumn column{.name = std::string(field.name, field.name_length)};
  const bool is_unsigned = (field.flags & UNSIGNED_FLAG) != 0;
  const int scale = static_cast<int>(field.decimals);
  const auto as = [&](std::string name, std::string type, duckdb_type wire = DUCKDB_TYPE_VARCHAR) {
    column.source_type = std::move(name);
    column.type = std::move(type);
    column.wire = wire;
    return column;
  };
  const auto as_integer = [&](const std::string& name, const std::string& type) {
    return is_unsigned ? as(name + " unsigned", "U" + type) : as(name, type);
  };
  const auto as_time = [&](const char* name, const char* type) {
    column.scale = std::min(scale, 6);
    return as(fmt::format("{}({})", name, column.scale), type);
  };
  switch (field.type) {
    case MYSQL_TYPE_TINY:
      return as_integer("tinyint", "TINYINT");
    case MYSQL_TYPE_SHORT:
      return as_integer("smallint", "SMALLINT");
    case MYSQL_TYPE_INT24:
    case MYSQL_TYPE_LONG:
      return as_integer("int", "INTEGER");
    case MYSQL_TYPE_LONGLONG:
      return as_integer("bigint", "BIGINT");
    case MYSQL_TYPE_YEAR:
      return as("year", "SMALLINT");
    case MYSQL_TYPE_BIT:
      return field.length == 1 ? as("bit(1)", "BOOLEAN") : as("bit", "UBIGINT");
    case MYSQL_TYPE_FLOAT:
      return as("float", "FLOAT", DUCKDB_TYPE_FLOAT);
    case MYSQL_TYPE_DOUBLE:
      return as("double", "DOUBLE", DUCKDB_TYPE_DOUBLE);
    case MYSQL_TYPE_DECIMAL:
    case MYSQL_TYPE_NEWDECIMAL: {
      // The length counts the point and the sign.
      const int precision =
          static_cast<int>(field.length) - (scale > 0 ? 1 : 0) - (is_unsigned ? 0 : 1);
      AsDecimal(column, precision, scale);
      return as(fmt::format("decimal({},{})", precision, scale), column.type);
    }
    case MYSQL_TYPE_DATE:
      return as("date", "DATE");
    case MYSQL_TYPE_DATETIME:
      return as_time("datetime", "TIMESTAMP");
    case MYSQL_TYPE_TIMESTAMP:
      column.convert = "CAST({} || '+00' AS TIMESTAMPTZ)";
      return as_time("timestamp", "TIMESTAMPTZ");
    case MYSQL_TYPE_TIME:
      return as_time("time", "INTERVAL");
    case MYSQL_TYPE_JSON:
      return as("json", "JSON");
    default:
      const bool is_bytes = field.charsetnr == kBinaryCharset && field.type != MYSQL_TYPE_NULL;
      // The server counts the bytes that it could take in utf8mb4.
      if (field.type == MYSQL_TYPE_VAR_STRING || field.type == MYSQL_TYPE_STRING)
        column.length = static_cast<int64_t>(field.length / 4);
      return is_bytes ? as("binary", "BLOB", DUCKDB_TYPE_BLOB) : as("text", "VARCHAR");
  }
}

void TakeMySqlValue(const SourceColumn& column, std::string_view value, RowSink& sink) {
  if ((column.type == "DATE" || column.type.starts_with("TIMESTAMP")) && !IsRealDay(value)) {
    return sink.Unheld("a date that does not exist, such as 0000-00-00");
  }
  sink.Text(value);
}

}  // namespace weir::worker
