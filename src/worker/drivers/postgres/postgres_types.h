#pragma once

#include <endian.h>
#include <libpq-fe.h>

#include <cstring>
#include <string>
#include <string_view>

#include "worker/drivers/row_sink.h"

// PostgreSQL's types, as binary COPY sends them.

namespace weir::worker {

struct PostgresColumn {
  SourceColumn column;
  // What COPY selects, with {} for the column.
  std::string select = "{}";
  void (*decode)(std::string_view bytes, const SourceColumn& column, RowSink& sink) = nullptr;
};

// `modifier` is the type's typmod, and `name` what format_type() makes of both.
PostgresColumn MapPostgresType(Oid type, int modifier, const std::string& name);

// Takes an integer in network order from the start of `bytes`.
template <class T>
T TakeInteger(std::string_view& bytes) {
  if (bytes.size() < sizeof(T)) throw JobError("PostgreSQL sent an incomplete value");
  std::make_unsigned_t<T> value = 0;
  std::memcpy(&value, bytes.data(), sizeof value);
  bytes.remove_prefix(sizeof value);
  if constexpr (sizeof value == 2) return static_cast<T>(be16toh(value));
  if constexpr (sizeof value == 4) return static_cast<T>(be32toh(value));
  return static_cast<T>(be64toh(value));
}

// A JSON array as PostgreSQL writes arrays.
std::string PostgresArray(const std::string& json);

}  // namespace weir::worker
