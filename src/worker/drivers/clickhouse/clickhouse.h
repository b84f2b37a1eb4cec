#pragma once

#include "worker/drivers/driver.h"

namespace weir::worker {

std::unique_ptr<Driver> ConnectClickHouse(const Session& session);

}  // namespace weir::worker
