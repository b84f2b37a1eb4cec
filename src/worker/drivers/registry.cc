#include "worker/drivers/bigquery/bigquery.h"
#include "worker/drivers/clickhouse/clickhouse.h"
#include "worker/drivers/driver.h"
#include "worker/drivers/duckdb/duckdb_file.h"
#include "worker/drivers/mysql/mysql.h"
#include "worker/drivers/odbc/odbc.h"
#include "worker/drivers/oracle/oracle.h"
#include "worker/drivers/postgres/postgres.h"
#include "worker/drivers/sqlite/sqlite.h"
#include "worker/drivers/sqlserver/sqlserver.h"
#include "worker/drivers/trino/trino.h"

namespace weir {

std::unique_ptr<Driver> Connect(const Session& session) {
  switch (session.endpoint.dialect) {
    case Dialect::kPostgres:
      return ConnectPostgres(session);
    case Dialect::kMySql:
    case Dialect::kMariaDb:
      return ConnectMySql(session);
    case Dialect::kSqlServer:
      return ConnectSqlServer(session);
    case Dialect::kOracle:
      return ConnectOracle(session);
    case Dialect::kClickHouse:
      return ConnectClickHouse(session);
    case Dialect::kTrino:
      return ConnectTrino(session);
    case Dialect::kSqlite:
      return ConnectSqlite(session);
    case Dialect::kDuckDb:
      return ConnectDuckDb(session);
    case Dialect::kOdbc:
      return ConnectOdbc(session);
    case Dialect::kBigQuery:
      return ConnectBigQuery(session);
  }
  throw JobError("this type of database has no driver");
}

}  // namespace weir
