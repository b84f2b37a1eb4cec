#include "worker/drivers/oracle/oracle_dialect.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/dialect_traits.h"
#include "worker/drivers/odbc/odbc_driver.h"
#include "worker/drivers/odbc/odbc_login.h"

namespace weir::worker {
namespace {

constexpr int kNoScale = -127;

constexpr std::string_view kDuckDbToOracle =
    "boolean=NUMBER(1);tinyint utinyint=NUMBER(3);smallint usmallint=NUMBER(5);"
    "integer uinteger=NUMBER(10);bigint=NUMBER(19);ubigint=NUMBER(20);hugeint uhugeint=NUMBER(38);"
    "float=BINARY_FLOAT;double=BINARY_DOUBLE;decimal=NUMBER{};"
    "varchar enum json list array struct map=CLOB;uuid=VARCHAR2(36);blob=BLOB;date=DATE;"
    "timestamp timestamp_s timestamp_ms=TIMESTAMP(6);timestamp_ns=TIMESTAMP(9);"
    "timestamp_with_time_zone=TIMESTAMP(6) WITH TIME ZONE";

bool TypeNameHas(const std::string& type_name, std::string_view words) {
  return type_name.find(words) != std::string::npos;
}

// Oracle puts a space for a year's plus sign, and has no year 0: its -1 is ISO's 0.
void TidyYear(std::string& value) {
  value = std::string(Trim(value));
  if (!value.starts_with('-')) return;
  const int year = std::stoi(value.substr(1, 4)) - 1;
  value = fmt::format("{}{:04}{}", year > 0 ? "-" : "", year, value.substr(5));
}

OracleColumn MapMoment(const OdbcField& field) {
  OracleColumn result{TextColumn(field), "TO_CHAR({})"};
  const bool is_zoned = TypeNameHas(field.type_name, "time zone");
  const bool is_date = field.type_name == "date" || field.code == SQL_TYPE_DATE;
  AsTime(result.mapped.column, is_zoned ? "TIMESTAMPTZ" : "TIMESTAMP", is_date ? 0 : field.digits);
  if (is_zoned) {
    result.select = "TO_CHAR({} AT TIME ZONE '+00:00')";
    result.mapped.tidy = [](const SourceColumn& column, std::string& value) {
      TidyYear(value);
      TidyInstant(column, value);
    };
  } else {
    result.mapped.tidy = [](const SourceColumn& column, std::string& value) {
      TidyYear(value);
      TidyTimestamp(column, value);
    };
  }
  return result;
}

OracleColumn MapNumber(const OdbcField& field, bool to_write) {
  OracleColumn result{TextColumn(field), "TO_CHAR({}, 'TM9')"};
  AsDoubtfulDecimal(result.mapped, field, to_write);
  return result;
}

void RefuseEmpty(const SourceColumn& column, std::string& value) {
  if (!value.empty()) return;
  throw JobError(
      fmt::format("column '{}' gets an empty value, which Oracle would store as NULL", column.name),
      "if that is meant, write NULL with nullif");
}

std::string Address(const sql::Endpoint& endpoint) {
  RequirePlain(endpoint.host, ".-_:", "the host");
  RequirePlain(endpoint.database, ".-_$#", "the service");
  const bool is_secure = endpoint.tls == sql::Tls::kRequire || endpoint.tls == sql::Tls::kVerify;
  std::string security;
  if (is_secure) {
    const std::string wallet = OptionOf(endpoint, "wallet");
    RequirePlain(wallet, "./-_", "the wallet's path");
    security = fmt::format("(SECURITY=(SSL_SERVER_DN_MATCH={}){})",
                           endpoint.tls == sql::Tls::kVerify ? "yes" : "no",
                           wallet.empty() ? "" : "(MY_WALLET_DIRECTORY=" + wallet + ")");
  }
  const int usual_port =
      is_secure ? 2484 : sql::TraitsOf(sql::Dialect::kOracle).connection.default_port;
  return fmt::format(
      "(DESCRIPTION=(CONNECT_TIMEOUT={})(ADDRESS=(PROTOCOL={})(HOST={})(PORT={}))"
      "(CONNECT_DATA=(SERVICE_NAME={})){})",
      kConnectSeconds, is_secure ? "tcps" : "tcp", endpoint.host,
      endpoint.port == 0 ? usual_port : endpoint.port, endpoint.database, security);
}

}  // namespace

const char* const kOracleSessionSettings =
    "ALTER SESSION SET TIME_ZONE = '+00:00' NLS_CALENDAR = 'GREGORIAN' "
    "NLS_NUMERIC_CHARACTERS = '.,' NLS_DATE_FORMAT = 'SYYYY-MM-DD HH24:MI:SS' "
    "NLS_TIMESTAMP_FORMAT = 'SYYYY-MM-DD HH24:MI:SS.FF' "
    "NLS_TIMESTAMP_TZ_FORMAT = 'SYYYY-MM-DD HH24:MI:SS.FF TZH:TZM'";

std::string OracleConnectionString(const sql::Endpoint& endpoint, const std::string& driver) {
  if (!endpoint.tls_ca.empty()) {
    throw JobError(
        "Oracle's driver cannot take tls_ca",
        "put the authority in a wallet, and name its folder with the URL's option wallet");
  }
  // NUM=US keeps the driver from putting its locale's decimal separator back.
  return Attribute("Driver", driver) + Attribute("DBQ", Address(endpoint)) +
         Attribute("UID", endpoint.user) + Attribute("PWD", endpoint.password) + "NUM=US;" +
         OtherAttributes(endpoint, "driver wallet", "dsn dbq uid pwd num");
}

OracleColumn MapOracleType(const OdbcField& field, bool to_write) {
  OdbcField standard = field;
  if (IsOneOf(field.type_name, "binary_float binary_double")) {
    standard.code = field.type_name == "binary_float" ? SQL_REAL : SQL_DOUBLE;
    return {MapOdbcType(standard, to_write)};
  }
  if (field.type_name.starts_with("interval")) return {TextColumn(field), "TO_CHAR({})"};
  if (field.type_name.starts_with("timestamp")) return MapMoment(field);
  switch (field.code) {
    case SQL_TYPE_DATE:
    case SQL_TYPE_TIMESTAMP:
      return MapMoment(field);
    case SQL_REAL:
    case SQL_FLOAT:
    case SQL_DOUBLE:
      // NUMBER without a precision, and FLOAT, which is decimal too.
      standard.size = 0;
      return MapNumber(standard, to_write);
    case SQL_SMALLINT:
    case SQL_INTEGER:
    case SQL_BIGINT:
    case SQL_DECIMAL:
    case SQL_NUMERIC:
      if (field.digits == kNoScale) standard.size = 0;
      return MapNumber(standard, to_write);
    default:
      return {MapOdbcType(field, to_write)};
  }
}

std::string OracleSelect(const std::string& query, const std::vector<OracleColumn>& columns,
                         const std::optional<Since>& since) {
  std::vector<SourceColumn> described;
  for (const OracleColumn& each : columns) described.push_back(each.mapped.column);
  // Only WITH can rename columns, but it cannot hold a query that has its own.
  const bool by_name =
      AreNamedApart(described) && std::ranges::none_of(described, [](const SourceColumn& column) {
        return Contains(column.name, '"');
      });
  const auto reference = [&](size_t index) {
    return by_name ? sql::QuoteName(sql::Dialect::kOracle, described.at(index).name)
                   : fmt::format("c{}", index + 1);
  };
  std::vector<std::string> selected;
  for (size_t i = 0; i < columns.size(); ++i) {
    selected.push_back(ReplaceAll(columns[i].select, "{}", reference(i)));
  }
  const std::string list = Join(selected, ", ");
  const std::string where =
      since ? " WHERE " + since->Condition(sql::Dialect::kOracle, reference(since->cursor)) : "";
  if (by_name) return fmt::format("SELECT {} FROM ({}\n){}", list, query, where);
  return fmt::format("WITH weir_rows({}) AS ({}\n) SELECT {} FROM weir_rows{}",
                     Aliases(columns.size()), query, list, where);
}

std::string OracleTypeFor(const lang::Type& type) {
  return LookUpType(kDuckDbToOracle, type);
}

OdbcParameter OracleParameter(const SourceColumn& column) {
  constexpr const char* kTimestamp = "TO_TIMESTAMP(?, 'YYYY-MM-DD HH24:MI:SS.FF')";
  if (IsOneOf(column.type, "FLOAT DOUBLE")) return {.code = SQL_DOUBLE};
  switch (KindOf(column.type)) {
    case sql::ConstantKind::kNumber:
      return {.marker = "TO_NUMBER(?)", .code = SQL_VARCHAR};
    case sql::ConstantKind::kTimestamp:
      return {.marker = kTimestamp, .code = SQL_VARCHAR};
    case sql::ConstantKind::kInstant:
      return {.marker = fmt::format("FROM_TZ({}, '+00:00')", kTimestamp), .code = SQL_VARCHAR};
    case sql::ConstantKind::kBytes: {
      const bool is_short = column.source_type == "raw";
      return {.code = SQLSMALLINT(is_short ? SQL_VARBINARY : SQL_LONGVARBINARY),
              .spell = RefuseEmpty};
    }
    default: {
      const bool is_long = IsOneOf(column.source_type, "clob nclob long");
      return {.code = SQLSMALLINT(is_long ? SQL_WLONGVARCHAR : SQL_WVARCHAR), .spell = RefuseEmpty};
    }
  }
}

}  // namespace weir::worker
