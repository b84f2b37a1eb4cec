#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// How each database spells names and constants.

namespace weir {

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

inline bool IsFile(Dialect dialect) {
  return dialect == Dialect::kSqlite || dialect == Dialect::kDuckDb;
}

// Whether several queries can see one moment of such a database.
inline bool HasSnapshots(Dialect dialect) {
  return IsFile(dialect) || dialect == Dialect::kPostgres || dialect == Dialect::kMySql ||
         dialect == Dialect::kMariaDb;
}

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

// The only place where a value becomes part of a database's SQL. Every MySQL session that Weir
// opens takes backslash escapes, and is in UTC.
std::string Constant(Dialect dialect, ConstantKind kind, std::string_view text);
std::string QuoteText(Dialect dialect, std::string_view text);

}  // namespace weir
