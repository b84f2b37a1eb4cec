#pragma once

#include <string>
#include <vector>

#include "worker/drivers/driver.h"
#include "worker/drivers/odbc/odbc_connection.h"

namespace weir::worker {

// How the values of a column are bound.
struct OdbcParameter {
  std::string marker = "?";  // The SQL that takes one.
  // The SQL type. A binary one is given bytes, and a floating-point one a double; the rest text.
  SQLSMALLINT code = SQL_WVARCHAR;
  int64_t size = 0;  // 0 for that of the longest value.
  int digits = 0;
  // Changes a value of a TableWrite into what the database reads. It may throw.
  void (*spell)(const SourceColumn& column, std::string& value) = nullptr;
};

// Runs `head` + " VALUES (markers)" for each row, many at a time where the driver can.
void InsertBound(OdbcConnection& connection, const std::string& head,
                 const std::vector<OdbcParameter>& parameters, const TableWrite& write);

}  // namespace weir::worker
