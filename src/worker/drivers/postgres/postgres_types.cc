#include "worker/drivers/postgres/postgres_types.h"

#include <fmt/core.h>

#include <array>
#include <limits>
#include <nlohmann/json.hpp>

#include "base/text.h"

namespace weir::worker {
namespace {

using Decoder = decltype(PostgresColumn::decode);

// PostgreSQL counts from 2000, and DuckDB from 1970.
constexpr int32_t kEpochDays = 10957;
constexpr int64_t kEpochMicroseconds = int64_t{kEpochDays} * 86'400'000'000;

void DecodeText(std::string_view bytes, const SourceColumn& /*column*/, RowSink& sink) {
  sink.Text(bytes);
}

void DecodeBoolean(std::string_view bytes, const SourceColumn& /*column*/, RowSink& sink) {
  sink.Fixed(bytes == "\1");
}

// A float is an integer of its width here, since only its bits are moved.
template <class T>
void DecodeFixed(std::string_view bytes, const SourceColumn& /*column*/, RowSink& sink) {
  sink.Fixed(TakeInteger<T>(bytes));
}

template <class T, T kEpoch>
void DecodeMoment(std::string_view bytes, const SourceColumn& column, RowSink& sink) {
  constexpr T kInfinity = std::numeric_limits<T>::max();
  const T value = TakeInteger<T>(bytes);
  if (value == kInfinity || value == std::numeric_limits<T>::min()) {
    return sink.Fixed<T>(value > 0 ? kInfinity : -kInfinity);
  }
  if (value >= kInfinity - kEpoch) {
    throw JobError(fmt::format("column '{}' holds a time later than DuckDB can", column.name));
  }
  sink.Fixed<T>(value + kEpoch);
}

void DecodeInterval(std::string_view bytes, const SourceColumn& column, RowSink& sink) {
  duckdb_interval interval{};
  interval.micros = TakeInteger<int64_t>(bytes);
  interval.days = TakeInteger<int32_t>(bytes);
  interval.months = TakeInteger<int32_t>(bytes);
  const auto is_all = [&](auto limit32, auto limit64) {
    return interval.months == limit32 && interval.days == limit32 && interval.micros == limit64;
  };
  if (is_all(INT32_MAX, INT64_MAX) || is_all(INT32_MIN, INT64_MIN)) {
    throw JobError(fmt::format("column '{}' holds an infinite interval", column.name));
  }
  sink.Fixed(interval);
}

void DecodeUuid(std::string_view bytes, const SourceColumn& /*column*/, RowSink& sink) {
  duckdb_hugeint uuid{};
  // DuckDB flips the top bit, so that the numbers sort as the text does.
  uuid.upper = static_cast<int64_t>(TakeInteger<uint64_t>(bytes) ^ (uint64_t{1} << 63U));
  uuid.lower = TakeInteger<uint64_t>(bytes);
  sink.Fixed(uuid);
}

// Digits in base 10,000, of which the first stands for 10,000 to the power of `weight`.
void DecodeSmallNumeric(std::string_view bytes, const SourceColumn& column, RowSink& sink) {
  constexpr uint16_t kNegative = 0x4000;
  const int digits = TakeInteger<int16_t>(bytes);
  const int weight = TakeInteger<int16_t>(bytes);
  const auto sign = TakeInteger<uint16_t>(bytes);
  TakeInteger<uint16_t>(bytes);
  if (sign > kNegative) return sink.Unheld("NaN");
  int64_t value = 0;
  int places = 4 * (weight + 1) + column.scale;
  for (int i = 0; places > 0; ++i, places -= 4) {
    constexpr std::array<int64_t, 5> kPowers = {1, 10, 100, 1000, 10000};
    const int64_t digit = i < digits ? TakeInteger<int16_t>(bytes) : 0;
    value = places >= 4 ? value * 10000 + digit
                        : value * kPowers.at(static_cast<size_t>(places)) +
                              digit / kPowers.at(static_cast<size_t>(4 - places));
  }
  sink.Fixed<int64_t>(sign == kNegative ? -value : value);
}

void DecodeNumericText(std::string_view bytes, const SourceColumn& /*column*/, RowSink& sink) {
  if (bytes == "NaN" || bytes.ends_with("Infinity")) return sink.Unheld(std::string(bytes));
  sink.Text(bytes);
}

void DecodeArray(std::string_view bytes, const SourceColumn& column, RowSink& sink) {
  if (bytes.starts_with("[[")) {
    throw JobError(fmt::format("column '{}' holds an array of several dimensions", column.name),
                   "in the query, cast it to text or use to_json()");
  }
  sink.Text(bytes);
}

struct PostgresMapping {
  Oid oid;
  const char* type;
  duckdb_type wire;
  Decoder decode;
  Oid array = 0;  // Where a list of it is exact by way of JSON.
};

constexpr auto kPostgresMappings = std::to_array<PostgresMapping>({
    {16, "BOOLEAN", DUCKDB_TYPE_BOOLEAN, DecodeBoolean, 1000},
    {17, "BLOB", DUCKDB_TYPE_BLOB, DecodeText},
    {20, "BIGINT", DUCKDB_TYPE_BIGINT, DecodeFixed<int64_t>, 1016},
    {21, "SMALLINT", DUCKDB_TYPE_SMALLINT, DecodeFixed<int16_t>, 1005},
    {23, "INTEGER", DUCKDB_TYPE_INTEGER, DecodeFixed<int32_t>, 1007},
    {25, "VARCHAR", DUCKDB_TYPE_VARCHAR, DecodeText, 1009},
    {26, "UINTEGER", DUCKDB_TYPE_UINTEGER, DecodeFixed<uint32_t>},
    {700, "FLOAT", DUCKDB_TYPE_FLOAT, DecodeFixed<int32_t>},
    {701, "DOUBLE", DUCKDB_TYPE_DOUBLE, DecodeFixed<int64_t>, 1022},
    {1042, "VARCHAR", DUCKDB_TYPE_VARCHAR, DecodeText, 1014},
    {1043, "VARCHAR", DUCKDB_TYPE_VARCHAR, DecodeText, 1015},
    {1082, "DATE", DUCKDB_TYPE_DATE, DecodeMoment<int32_t, kEpochDays>},
    {1083, "TIME", DUCKDB_TYPE_TIME, DecodeFixed<int64_t>},
    {1114, "TIMESTAMP", DUCKDB_TYPE_TIMESTAMP, DecodeMoment<int64_t, kEpochMicroseconds>},
    {1184, "TIMESTAMPTZ", DUCKDB_TYPE_TIMESTAMP_TZ, DecodeMoment<int64_t, kEpochMicroseconds>},
    {1186, "INTERVAL", DUCKDB_TYPE_INTERVAL, DecodeInterval},
    {2950, "UUID", DUCKDB_TYPE_UUID, DecodeUuid, 2951},
});

constexpr Oid kJson = 114;
constexpr Oid kMoney = 790;
constexpr Oid kTimeWithZone = 1266;
constexpr Oid kNumeric = 1700;
constexpr Oid kJsonb = 3802;

void MapNumeric(int modifier, PostgresColumn& mapped) {
  // After a header of 4, the precision is in the high half, and the scale in 11 signed bits.
  const int precision = modifier < 4 ? 0 : (modifier - 4) >> 16;
  const int scale = (((modifier - 4) & 0x7FF) ^ 1024) - 1024;
  AsDecimal(mapped.column, precision, scale);
  if (mapped.column.fit || precision > 18) {
    mapped.select = "{}::numeric::text";
    mapped.decode = DecodeNumericText;
  } else {
    mapped.select = "{}";
    mapped.column.wire = DUCKDB_TYPE_DECIMAL;
    mapped.decode = DecodeSmallNumeric;
  }
}

}  // namespace

PostgresColumn MapPostgresType(Oid type, int modifier, const std::string& name) {
  // Unlike a cast to text, format() gives what the type's own output function does.
  PostgresColumn mapped{.column = {.source_type = name},
                        .select = "CASE WHEN num_nulls({}) = 0 THEN format('%s', {}) END",
                        .decode = DecodeText};
  SourceColumn& column = mapped.column;
  for (const PostgresMapping& mapping : kPostgresMappings) {
    if (mapping.oid == type) {
      column.type = mapping.type;
      column.wire = mapping.wire;
      if (column.type.starts_with("TIME")) column.scale = modifier;
      if (column.type == "VARCHAR" && modifier >= 4) column.length = modifier - 4;
      return {column, "{}", mapping.decode};
    }
    if (mapping.array != type) continue;
    column.type = mapping.type + std::string("[]");
    column.convert = "CAST(CAST({} AS JSON) AS " + column.type + ")";
    return {column, "to_json({})::text", DecodeArray};
  }
  if (type == kNumeric || type == kMoney) MapNumeric(modifier, mapped);
  if (type == kJson || type == kJsonb) column.type = "JSON";
  if (type == kTimeWithZone) AsTime(column, "TIMETZ", modifier);
  return mapped;
}

std::string PostgresArray(const std::string& json) {
  const auto array = nlohmann::json::parse(json, nullptr, false);
  if (!array.is_array()) throw JobError("cannot write " + json + " as an array");
  std::vector<std::string> items;
  for (const nlohmann::json& item : array) {
    const std::string text = item.is_string() ? item.get<std::string>() : item.dump();
    items.push_back(item.is_null()
                        ? "NULL"
                        : '"' + ReplaceAll(ReplaceAll(text, "\\", "\\\\"), "\"", "\\\"") + '"');
  }
  return "{" + Join(items, ",") + "}";
}

}  // namespace weir::worker
