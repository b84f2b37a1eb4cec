#pragma once

#include "worker/drivers/driver.h"

namespace weir {

std::unique_ptr<Driver> ConnectPostgres(const Session& session);

}  // namespace weir
