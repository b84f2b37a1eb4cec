#pragma once

#include "worker/drivers/driver.h"

namespace weir::worker {

std::unique_ptr<Driver> ConnectSqlServer(const Session& session);

}  // namespace weir::worker
