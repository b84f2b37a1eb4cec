#pragma once

#include "worker/drivers/driver.h"

namespace weir {

std::unique_ptr<Driver> ConnectClickHouse(const Session& session);

}  // namespace weir
