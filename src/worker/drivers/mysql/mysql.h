#pragma once

#include "worker/drivers/driver.h"

namespace weir {

// To MariaDB too.
std::unique_ptr<Driver> ConnectMySql(const Session& session);

}  // namespace weir
