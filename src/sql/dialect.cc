#include "sql/dialect.h"

#include <fmt/core.h>

#include <array>

#include "base/text.h"

namespace weir {
namespace {

constexpr auto kNames = std::to_array<std::string_view>(
    {"postgres", "mysql", "mariadb", "sqlserver", "oracle", "clickhouse", "trino", "sqlite",
     "duckdb", "odbc", "bigquery"});

bool IsMySql(Dialect dialect) {
  return dialect == Dialect::kMySql || dialect == Dialect::kMariaDb;
}

std::string Enclose(std::string_view text, const char* open, const char* close) {
  return open + ReplaceAll(text, close, std::string(close) + close) + close;
}

std::string Backslashed(std::string_view text) {
  return ReplaceAll(text, "\\", "\\\\");
}

// GoogleSQL has no doubled quotes, and no line breaks inside single ones.
std::string Escaped(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) {
    if (c == '\\' || c == quote) quoted += '\\';
    quoted += static_cast<unsigned char>(c) < ' ' ? fmt::format("\\x{:02x}", c) : std::string(1, c);
  }
  return quoted + quote;
}

std::string Timestamp(Dialect dialect, std::string_view text, bool is_instant) {
  std::string quoted = QuoteText(dialect, text);
  const auto with = [&](const char* zone) {
    return QuoteText(dialect, std::string(text) + (is_instant ? zone : ""));
  };
  switch (dialect) {
    case Dialect::kPostgres:
    case Dialect::kDuckDb:
      return fmt::format("CAST({} AS TIMESTAMP{})", with("+00"), is_instant ? "TZ" : "");
    case Dialect::kSqlServer:
      return fmt::format("CAST({} AS {})", with(" +00:00"),
                         is_instant ? "datetimeoffset" : "datetime2");
    case Dialect::kOracle:
    case Dialect::kTrino:
      return "TIMESTAMP " + with(" +00:00");
    case Dialect::kClickHouse:
      return fmt::format("toDateTime64({}, 6{})", quoted, is_instant ? ", 'UTC'" : "");
    case Dialect::kBigQuery:
      return (is_instant ? "TIMESTAMP " : "DATETIME ") + with("+00");
    case Dialect::kOdbc:
      return "{ts " + quoted + "}";
    default:
      return quoted;
  }
}

std::string Date(Dialect dialect, const std::string& quoted) {
  if (dialect == Dialect::kSqlite) return quoted;
  if (dialect == Dialect::kOdbc) return "{d " + quoted + "}";
  if (dialect == Dialect::kClickHouse) return "toDate32(" + quoted + ")";
  return dialect == Dialect::kSqlServer ? "CAST(" + quoted + " AS date)" : "DATE " + quoted;
}

std::string Bytes(Dialect dialect, std::string_view hex) {
  switch (dialect) {
    case Dialect::kPostgres:
      return fmt::format("decode('{}', 'hex')", hex);
    case Dialect::kSqlServer:
      return fmt::format("0x{}", hex);
    case Dialect::kOracle:
      return fmt::format("HEXTORAW('{}')", hex);
    case Dialect::kBigQuery:
      return fmt::format("FROM_HEX('{}')", hex);
    case Dialect::kClickHouse:
    case Dialect::kDuckDb:
      return fmt::format("unhex('{}')", hex);
    default:
      return fmt::format("X'{}'", hex);
  }
}

}  // namespace

std::optional<Dialect> FindDialect(std::string_view type) {
  const auto* found = std::ranges::find(kNames, type);
  if (found == kNames.end()) return std::nullopt;
  return static_cast<Dialect>(found - kNames.begin());
}

std::vector<std::string> DialectNames() {
  return {kNames.begin(), kNames.end()};
}

std::string QuoteName(Dialect dialect, std::string_view name) {
  if (dialect == Dialect::kBigQuery) return Escaped(name, '`');
  if (IsMySql(dialect)) return Enclose(name, "`", "`");
  if (dialect == Dialect::kClickHouse) return Enclose(Backslashed(name), "`", "`");
  return dialect == Dialect::kSqlServer ? Enclose(name, "[", "]") : Enclose(name, "\"", "\"");
}

std::string QuoteTable(Dialect dialect, std::string_view schema, std::string_view table) {
  return (schema.empty() ? "" : QuoteName(dialect, schema) + ".") + QuoteName(dialect, table);
}

std::string QuoteText(Dialect dialect, std::string_view text) {
  if (dialect == Dialect::kBigQuery) return Escaped(text, '\'');
  if (IsMySql(dialect) || dialect == Dialect::kClickHouse) {
    return Enclose(Backslashed(text), "'", "'");
  }
  if (dialect == Dialect::kPostgres && text.find('\\') != std::string_view::npos) {
    return Enclose(Backslashed(text), "E'", "'");
  }
  if (dialect != Dialect::kSqlServer) return Enclose(text, "'", "'");
  // T-SQL drops a backslash together with the line break after it, unless they are kept apart.
  std::string quoted = Enclose(text, "N'", "'");
  return ReplaceAll(ReplaceAll(quoted, "\\\n", "\\\\\n\n"), "\\\r\n", "\\\\\r\n\r\n");
}

std::string Constant(Dialect dialect, ConstantKind kind, std::string_view text) {
  switch (kind) {
    case ConstantKind::kText:
      break;
    case ConstantKind::kNumber:
      // Without brackets, 1-{{ n }} would start a comment.
      return text.starts_with('-') ? fmt::format("({})", text) : std::string(text);
    case ConstantKind::kBoolean:
      if (dialect == Dialect::kSqlServer || dialect == Dialect::kOracle) {
        return SameWord(text, "true") ? "1" : "0";
      }
      return SameWord(text, "true") ? "TRUE" : "FALSE";
    case ConstantKind::kDate:
      return Date(dialect, QuoteText(dialect, text));
    case ConstantKind::kTimestamp:
    case ConstantKind::kInstant:
      return Timestamp(dialect, text, kind == ConstantKind::kInstant);
    case ConstantKind::kBytes:
      return Bytes(dialect, text);
  }
  return QuoteText(dialect, text);
}

}  // namespace weir
