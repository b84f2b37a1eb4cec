#pragma once

#include <string>
#include <vector>

#include "graph/connections.h"
#include "team/auth/authorized_session.h"

namespace weir::team {

struct SharedConnection {
  ShownItem shown;
  std::string type;
  Value settings = Value::Map();  // Masked, and only for who has Connect.
  bool is_unverified = false;     // Its `tls` lets the login go to a server of unproven identity.
};

// A schema, table, column or datasource, and how a query writes it.
struct SqlName {
  std::string name;
  std::string sql;
  std::string type;
  std::string description;
  WEIR_FIELDS(name, sql, type, description)
};

// Those that only an administrator may make reach the server's own files or libraries.
std::vector<std::string> ConnectionTypesFor(const User& user);

std::vector<SharedConnection> ListSharedConnections(const Caller& caller);
SharedConnection GetSharedConnection(const Caller& caller, const std::string& id);
SharedConnection CreateSharedConnection(const Caller& caller, const Item& wanted,
                                        const Value& settings);
SharedConnection UpdateSharedConnection(const Caller& caller, const std::string& id,
                                        const Value& settings);
void TestSharedConnection(const Caller& caller, const std::string& id);
// `path` is nothing, a schema, or a schema and a table.
std::vector<SqlName> BrowseSharedConnection(const Caller& caller, const std::string& id,
                                            const std::vector<std::string>& path);

// These are for other use cases.

// With its secrets. The caller has checked Connect.
Value OpenSettings(const AuthorizedSession& session, const Item& connection);
// One that the user has Connect on, and that may be read.
std::pair<Item, graph::ConnectionEntry> RequireDatabase(const AuthorizedSession& session,
                                                        const std::string& id);
// Format 1 took a connection without `tls` to prefer it. This writes that down, so that the
// stricter default stops no schedule.
void MigrateConnections(DataFolder& data_folder);
// A flow names its connections, so no two may have one name, and none may look like a variable.
void CheckConnectionNames(const AuthorizedSession& session, const std::string& flow);

}  // namespace weir::team
