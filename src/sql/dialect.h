#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// How each database spells names and constants.

namespace weir::sql {

// Each has a row in dialect_traits.cc, in this order.
enum class Dialect : uint8_t {
  kPostgres,
  kMySql,
  kMariaDb,
  kSqlServer,
  kOracle,
  kClickHouse,
  kTrino,
  kSqlite,
  kDuckDb,
  kOdbc,  // Standard SQL, for a database that is not known.
  kBigQuery,
};

// By a connection's `type`.
std::optional<Dialect> FindDialect(std::string_view type);
std::vector<std::string> DialectNames();
// Of those that can run a flow's nodes.
std::vector<std::string> ClusterDialectNames();

std::string QuoteName(Dialect dialect, std::string_view name);
// Without a schema, the table is in the connection's default one.
std::string QuoteTable(Dialect dialect, std::string_view schema, std::string_view table);

enum class ConstantKind : uint8_t {
  kText,
  kNumber,     // Decimal notation.
  kBoolean,    // true or false
  kDate,       // 2024-01-31
  kTimestamp,  // 2024-01-31 09:00:00, with an optional fraction.
  kInstant,    // The same, in UTC.
  kBytes,      // Hexadecimal digits.
};

// The only place where a value becomes part of a database's SQL.
std::string Constant(Dialect dialect, ConstantKind kind, std::string_view text);
std::string QuoteText(Dialect dialect, std::string_view text);

}  // namespace weir::sql
