#include "worker/drivers/oracle/oracle.h"

#include <fmt/core.h>

#include "base/text.h"
#include "worker/drivers/mapping.h"
#include "worker/drivers/odbc/odbc_driver.h"
#include "worker/drivers/odbc/odbc_login.h"
#include "worker/drivers/oracle/oracle_dialect.h"

namespace weir::worker {
namespace {

constexpr const char* kOracleInstallAdvice =
    "install the Basic and ODBC packages of Oracle Instant Client, and register the driver with "
    "its odbc_update_ini.sh or name libsqora's path with the URL's option driver";

std::string FindDriver(const sql::Endpoint& endpoint) {
  if (std::string named = OptionOf(endpoint, "driver"); !named.empty()) return named;
  for (const InstalledDriver& driver : InstalledDrivers()) {
    if (driver.library.find("libsqora") != std::string::npos) return driver.name;
  }
  FailForMissingDriver("Oracle's ODBC driver is not installed", kOracleInstallAdvice);
}

std::unique_ptr<OdbcConnection> LogInToOracle(const Session& session) {
  // The client's character set is otherwise ASCII or the user's, and what it lacks becomes "?".
  static std::once_flag once;
  std::call_once(once, [] { SetVariable("NLS_LANG", "AMERICAN_AMERICA.AL32UTF8"); });
  try {
    return std::make_unique<OdbcConnection>(
        OracleConnectionString(session.endpoint, FindDriver(session.endpoint)),
        session.timeout_secs);
  } catch (const OdbcError& error) {
    ExplainMissingDriver(error, kOracleInstallAdvice);
    throw;
  }
}

class Oracle : public OdbcDriver {
 public:
  explicit Oracle(const Session& session) : OdbcDriver(session, LogInToOracle(session)) {
    OdbcDriver::Execute(kOracleSessionSettings);
  }

  std::vector<std::string> ListSchemas() override {
    return FetchNames("SELECT username FROM all_users WHERE oracle_maintained = 'N' ORDER BY 1");
  }

  std::vector<std::string> ListTables(const std::string& schema) override {
    return FetchNames(
        fmt::format("SELECT table_name FROM all_tables WHERE owner = {0} "
                    "UNION SELECT view_name FROM all_views WHERE owner = {0} ORDER BY 1",
                    SchemaOrDefault(schema)));
  }

  void Read(const std::string& query, const std::optional<Since>& since, RowSink& sink) override {
    connection().InTransaction([&] {
      Execute("SET TRANSACTION READ ONLY");
      std::vector<OracleColumn> columns;
      std::vector<OdbcColumn> mapped;
      for (const OdbcField& field : FieldsOf(query)) {
        mapped.push_back(columns.emplace_back(MapOracleType(field, to_write())).mapped);
      }
      sink.Begin(ColumnsOf(mapped));
      OdbcStatement statement(connection());
      statement.LimitRows(sink.wanted());
      statement.Execute(OracleSelect(query, columns, since));
      ReadRows(statement, mapped, sink);
    });
  }

  NestedQuery Nest(const std::string& query,
                   const std::vector<SourceColumn>& columns) const override {
    return AreNamedApart(columns) ? NestByName(query, columns) : Driver::Nest(query, columns);
  }

  std::string TypeFor(const lang::Type& type) const override { return OracleTypeFor(type); }

 private:
  OdbcColumn Map(const OdbcField& field) const override {
    return MapOracleType(field, to_write()).mapped;
  }

  std::vector<std::string> CascadingFrom(const TableWrite& write) override {
    return FetchNames(fmt::format(
        "SELECT DISTINCT c.table_name FROM all_constraints c JOIN all_constraints p ON p.owner = "
        "c.r_owner AND p.constraint_name = c.r_constraint_name WHERE c.delete_rule <> 'NO ACTION' "
        "AND c.status = 'ENABLED' AND p.owner = {} AND p.table_name = {} "
        "AND (c.owner <> p.owner OR c.table_name <> p.table_name)",
        SchemaOrDefault(write.schema), sql::QuoteText(dialect(), write.table)));
  }

  std::string SchemaOrDefault(const std::string& schema) const {
    return schema.empty() ? "SYS_CONTEXT('USERENV', 'CURRENT_SCHEMA')"
                          : sql::QuoteText(dialect(), schema);
  }

  void Insert(const std::string& table, const TableWrite& write) override {
    std::vector<OdbcParameter> parameters;
    for (const SourceColumn& column : write.columns) parameters.push_back(OracleParameter(column));
    InsertBound(connection(), fmt::format("INSERT INTO {} ({})", table, NamesOf(write.columns)),
                parameters, write);
  }
};

}  // namespace

std::unique_ptr<Driver> ConnectOracle(const Session& session) {
  return std::make_unique<Oracle>(session);
}

}  // namespace weir::worker
