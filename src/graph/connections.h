#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/sources.h"
#include "base/value.h"
#include "graph/host_policy.h"
#include "sql/endpoint.h"

namespace weir::graph {

// A database or a place for files, as one environment sees it, with its ${VARIABLES} expanded.
struct ConnectionEntry {
  std::string type;
  std::optional<sql::Endpoint> endpoint;  // Of a database.
  int64_t timeout_secs = 0;
  std::string working_schema;  // Of a database that can be an engine.
  std::string root;            // An absolute folder, or s3://bucket/prefix.
  bool can_read = true;
  bool can_write = false;
  std::string service;  // Only for S3, like the rest.
  std::string region;
  std::string key_id;
  std::string secret;
  std::string session_token;
};

constexpr const char* kConnectionsFile = "connections.yaml";

std::vector<std::string> ConnectionTypes();
// The keys that say where a connection of this type is and how to log in, apart by spaces.
std::string ConnectionKeys(const std::string& type);

// The entry with one environment's values laid over it.
Value ForEnvironment(const Value& entry, const std::string& environment);
// The text with each ${NAME} replaced by that environment variable. Empty for null.
std::string ExpandSecrets(const Value* value, Problems& problems);

// One entry, whose relative files start in `folder`. Throws its problems.
ConnectionEntry ReadConnection(const Value& entry, const std::string& folder);

// connections.yaml. It is read when a node first names a connection, and each entry when it is
// first named, so a flow needs the secrets only of the connections that it uses.
class Connections {
 public:
  Connections() = default;
  // The host's take the place of the file, if it gives any.
  Connections(std::string folder, std::string environment, std::shared_ptr<const HostPolicy> host)
      : folder_(std::move(folder)), environment_(std::move(environment)), host_(std::move(host)) {}

  // Null, after reporting why, unless the connection exists and may be used so.
  const ConnectionEntry* Use(const Value& name, bool to_write, Problems& problems) const;
  // One that Use has returned.
  const ConnectionEntry& Get(const std::string& name) const { return used_.at(name).value(); }

  // Declares a connection outside the file, under `name`. `entry` has the keys of one, but for
  // those in `other_keys`, which are the caller's.
  void Add(const std::string& name, const Value& entry, std::string_view other_keys,
           Problems& problems);

  // These are for listing: none needs a capability.
  std::map<std::string, std::string> Types() const;
  std::vector<std::string> Names(Problems& problems) const;
  const ConnectionEntry* Find(const Value& name, Problems& problems) const;

 private:
  const Value& Document(const Location& wanted_at, Problems& problems) const;
  std::optional<ConnectionEntry> Read(const Value& name, Problems& problems) const;

  std::string folder_;
  std::string environment_;
  std::shared_ptr<const HostPolicy> host_ = HostPolicy::OwnMachine();
  // What has been read so far.
  mutable Sources sources_;
  mutable std::optional<Value> document_;
  mutable std::map<std::string, std::optional<ConnectionEntry>> used_;
};

}  // namespace weir::graph
