#pragma once

#include <mysql.h>

#include <memory>

#include "sql/endpoint.h"

namespace weir::worker {

using MySqlHandle = std::unique_ptr<MYSQL, void (*)(MYSQL*)>;

// Throws JobError.
MySqlHandle LogInToMySql(const sql::Endpoint& endpoint);

}  // namespace weir::worker
