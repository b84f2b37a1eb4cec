#pragma once

#include "worker/drivers/driver.h"

namespace weir::worker {

// To a database that is not known.
std::unique_ptr<Driver> ConnectOdbc(const Session& session);

}  // namespace weir::worker
