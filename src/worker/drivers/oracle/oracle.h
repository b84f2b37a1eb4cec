#pragma once

#include "worker/drivers/driver.h"

namespace weir::worker {

std::unique_ptr<Driver> ConnectOracle(const Session& session);

}  // namespace weir::worker
