#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "worker/drivers/clickhouse/clickhouse_reply.h"
#include "worker/drivers/row_sink.h"

namespace weir::worker {

// A type of ClickHouse's, and how its values travel in the format RowBinary.
struct ClickHouseType {
  enum class Kind : uint8_t { kFixed, kDate, kInstant, kString, kArray, kMap, kTuple };

  std::string name;  // Without Nullable, LowCardinality and brackets.
  Kind kind = Kind::kString;
  bool nullable = false;
  // The layout of a kFixed, and of the days or ticks of a kDate or kInstant.
  duckdb_type layout = DUCKDB_TYPE_INVALID;
  size_t size = 0;  // Of a FixedString; the digits of a decimal or a 256-bit integer.
  std::vector<ClickHouseType> children;
  SourceColumn column;
  // The type that is read. With `needs_cast` it is a simpler one, which the server casts to.
  std::string sent;
  bool needs_cast = false;
};

ClickHouseType ParseClickHouseType(std::string_view text);

// Moves one value from the reply to the sink.
void TakeClickHouseValue(const ClickHouseType& type, ClickHouseReply& reply, RowSink& sink);

// A value is written as text, of the type ClickHouseInput, which ClickHouseCast makes a `type` of.
// That cast clamps and wraps in silence, so AppendClickHouseValue throws for what would be changed.
std::string ClickHouseInput(const ClickHouseType& type);
std::string ClickHouseCast(const ClickHouseType& type, const std::string& input);
void AppendClickHouseValue(const ClickHouseType& type, const std::optional<std::string>& value,
                           bool is_hexadecimal, std::string& bytes);

}  // namespace weir::worker
