#pragma once

#include <string>
#include <vector>

#include "base/serialized_fields.h"
#include "sql/dialect.h"

namespace weir::sql {

enum class Tls : uint8_t {
  kDisable,
  kPrefer,   // Where the server offers it.
  kRequire,  // Encrypted, with any certificate.
  kVerify,   // The certificate is signed by a trusted authority, and names the host.
};

constexpr const char* kSystemAuthorities = "/etc/ssl/certs/ca-certificates.crt";

struct EndpointOption {
  std::string name;
  std::string value;
  WEIR_FIELDS(name, value)
};

// A database, and the login to it.
struct Endpoint {
  Dialect dialect = {};
  std::string host;
  uint16_t port = 0;  // 0 for the database's usual one.
  std::string user;
  std::string password;
  // The URL's path without its first slash: `catalog/schema` for Trino, the service for Oracle. For
  // SQLite and DuckDB it is an absolute file name, and for ODBC the whole connection string.
  std::string database;
  Tls tls = Tls::kPrefer;
  std::string tls_ca;                   // A PEM file; empty for the system's authorities.
  std::vector<EndpointOption> options;  // The rest of the URL's query.
  bool tls_is_default = false;          // Nobody chose `tls`.
  bool tls_checks_host = true;          // False for PostgreSQL's verify-ca.
  WEIR_FIELDS(dialect, host, port, user, password, database, tls, tls_ca, options, tls_is_default,
              tls_checks_host)
};

// Whether a host is a loopback address or the folder of a socket, so that nobody else is on the
// way.
bool IsOnThisMachine(std::string_view host);

}  // namespace weir::sql
