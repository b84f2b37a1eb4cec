#pragma once

#include <string>
#include <vector>

#include "worker/drivers/driver.h"
#include "worker/drivers/odbc/odbc_columns.h"
#include "worker/drivers/odbc/odbc_insert.h"

// What Weir says to Oracle, and how it reads the answers. No I/O.

namespace weir::worker {

// Fixes every setting of the login or its environment that changes how a value reads as text.
extern const char* const kOracleSessionSettings;

std::string OracleConnectionString(const sql::Endpoint& endpoint, const std::string& driver);

struct OracleColumn {
  OdbcColumn mapped;
  // The SQL that gives the value, which it calls {}. The server spells numbers and times, since
  // the ODBC driver would pass them through a double, or drop their zone.
  std::string select = "{}";
};

OracleColumn MapOracleType(const OdbcField& field, bool to_write);
// Selects `columns`, which are those of `query`.
std::string OracleSelect(const std::string& query, const std::vector<OracleColumn>& columns,
                         const std::optional<Since>& since);

// As Driver::TypeFor.
std::string OracleTypeFor(const lang::Type& type);
OdbcParameter OracleParameter(const SourceColumn& column);

}  // namespace weir::worker
