#include "exec/database_loads.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "sql/dialect_traits.h"

namespace weir::exec {

std::vector<protocol::LoadJob> LoadsOf(const graph::Flow& flow, const graph::Node& node,
                                       const plan::SqlTraits& traits) {
  std::vector<protocol::LoadJob> loads;
  for (size_t i = 0; i < node.code.reads.size(); ++i) {
    const lang::DatabaseRead& read = node.code.reads[i];
    const plan::Fetch& fetch = traits.fetches[i];
    const graph::ConnectionEntry& connection = flow.connections.Get(read.connection);
    loads.push_back({.endpoint = connection.endpoint.value(),
                     .query = fetch.query.text(),
                     .from = {read.schema, read.table},
                     .columns = fetch.columns(),
                     .all_but = fetch.all_but(),
                     .filter = fetch.filter(),
                     .timeout_secs = connection.timeout_secs});
  }
  return loads;
}

std::string AddressDigest(const sql::Endpoint& from) {
  std::string database = from.database;
  if (sql::TraitsOf(from.dialect).HasConnectionString()) {
    // Readers of the file see this digest, and could try passwords against it.
    std::vector<std::string> parts = Split(database, ';');
    std::erase_if(parts, [](const std::string& part) {
      return !IsOneOf(Trim(part.substr(0, part.find('='))),
                      "dsn server servername host port database dbq");
    });
    database = Join(parts, ";");
  }
  return Digest(fmt::format("{}\n{}\n{}\n{}", from.host, from.port, from.user, database));
}

std::vector<protocol::NamedSecret> SecretsOf(const graph::Flow& flow, const graph::Node& node) {
  std::vector<protocol::NamedSecret> secrets;
  for (const lang::Binding& binding : node.code.bindings) {
    if (binding.type != lang::ParameterType::kSecret || !binding.dialect) continue;
    const graph::ConnectionEntry& connection = flow.connections.Get(binding.connection);
    if (!connection.endpoint) continue;
    const std::string_view extension = sql::TraitsOf(connection.endpoint->dialect).extension.name;
    if (extension.empty() || !Contains(flow.extensions, extension)) continue;
    secrets.push_back({lang::SecretName(binding.connection), connection.endpoint.value()});
  }
  return secrets;
}

}  // namespace weir::exec
