#pragma once

#include "worker/drivers/driver.h"

namespace weir {

std::unique_ptr<Driver> ConnectSqlite(const Session& session);

}  // namespace weir
