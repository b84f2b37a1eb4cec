#pragma once

#include <memory>

#include "worker/drivers/driver.h"
#include "worker/drivers/odbc/odbc_connection.h"

namespace weir::worker {

// Through FreeTDS, or through Microsoft's driver where the `driver` option names it.
std::unique_ptr<OdbcConnection> LogInToSqlServer(const Session& session);

}  // namespace weir::worker
