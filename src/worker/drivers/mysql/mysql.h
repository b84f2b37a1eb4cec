#pragma once

#include "worker/drivers/driver.h"

namespace weir::worker {

// To MariaDB too.
std::unique_ptr<Driver> ConnectMySql(const Session& session);

}  // namespace weir::worker
