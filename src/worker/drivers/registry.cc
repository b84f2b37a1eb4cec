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

namespace weir::worker {

std::unique_ptr<Driver> Connect(const Session& session) {
  switch (session.endpoint.dialect) {
    case sql::Dialect::kPostgres:
      return ConnectPostgres(session);
    case sql::Dialect::kMySql:
    case sql::Dialect::kMariaDb:
      return ConnectMySql(session);
    case sql::Dialect::kSqlServer:
      return ConnectSqlServer(session);
    case sql::Dialect::kOracle:
      return ConnectOracle(session);
    case sql::Dialect::kClickHouse:
      return ConnectClickHouse(session);
    case sql::Dialect::kTrino:
      return ConnectTrino(session);
    case sql::Dialect::kSqlite:
      return ConnectSqlite(session);
    case sql::Dialect::kDuckDb:
      return ConnectDuckDb(session);
    case sql::Dialect::kOdbc:
      return ConnectOdbc(session);
    case sql::Dialect::kBigQuery:
      return ConnectBigQuery(session);
  }
  throw JobError("this type of database has no driver");
}

}  // namespace weir::worker
