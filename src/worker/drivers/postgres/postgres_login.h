#pragma once

#include <libpq-fe.h>

#include <memory>

#include "sql/endpoint.h"

namespace weir::worker {

using PostgresConnection = std::unique_ptr<PGconn, void (*)(PGconn*)>;

// With the stricter of the endpoint's TLS and what libpq's environment or service file asks for.
// Throws JobError.
PostgresConnection LogInToPostgres(const sql::Endpoint& endpoint);

}  // namespace weir::worker
