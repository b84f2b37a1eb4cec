#pragma once

#include <mysql.h>

#include <memory>

#include "sql/endpoint.h"

namespace weir {

using MySqlHandle = std::unique_ptr<MYSQL, void (*)(MYSQL*)>;

// Throws JobError.
MySqlHandle LogInToMySql(const Endpoint& endpoint);

}  // namespace weir
