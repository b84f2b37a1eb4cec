#pragma once

#include "worker/drivers/driver.h"

namespace weir::worker {

std::unique_ptr<Driver> ConnectBigQuery(const Session& session);

}  // namespace weir::worker
