#include "exec/loads.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/text.h"
#include "exec/deliver/published_file.h"
#include "plan/recipe.h"
#include "sql/dialect_traits.h"

namespace weir {
namespace {

const LoadedTable* FindBefore(const Generation& generation, const std::string& name) {
  for (const LoadedTable& table : generation.before.tables) {
    if (SameWord(table.name, name)) return &table;
  }
  return nullptr;
}

bool IsCarriedOver(const LoadJob& load) {
  return load.continues && load.before.value().watermark;
}

std::string IdentityDigest(const Increment& increment) {
  return Digest(Lower(increment.cursor + "\n" + Join(increment.key, "\n")));
}

void AimAtGeneration(const Generation& generation, const Node& node, LoadJob& load) {
  const ExtractTable& table = node.extracted.value();
  load.path = generation.path;
  load.table = node.id;
  load.max_rows = table.max_rows;
  load.timeout_secs = table.timeout_secs;
  load.increment = {
      table.cursor,        table.key,        table.overlap,           table.overlap_is_time,
      table.keeps_deleted, table.reconciles, generation.accepts_drift};
  const LoadedTable* before = FindBefore(generation, node.id);
  if (before == nullptr || Contains(generation.full, node.id)) return;
  load.before = *before;
  load.before_path = generation.before_path;
  load.continues = before->recipe == TableRecipe(load);
  load.has_other_key = !before->recipe.ends_with(IdentityDigest(load.increment));
}

}  // namespace

std::vector<LoadJob> PrepareLoads(OpenFlow& open, size_t node) {
  const Node& owner = open.flow().nodes[node];
  std::vector<LoadJob> loads;
  for (size_t i = 0; i < owner.code.reads.size(); ++i) {
    const DatabaseRead& read = owner.code.reads[i];
    const Fetch& fetch = open.traits()[node].fetches[i];
    const ConnectionEntry& connection = open.flow().connections.Get(read.connection);
    LoadJob& load = loads.emplace_back(LoadJob{.endpoint = connection.endpoint.value(),
                                               .query = fetch.query.text(),
                                               .from = {read.schema, read.table},
                                               .columns = fetch.columns(),
                                               .all_but = fetch.all_but(),
                                               .timeout_secs = connection.timeout_secs});
    if (owner.extracted) {
      load.storage_version = open.flow().publication.value().storage_version;
      AimAtGeneration(open.generation(), owner, load);
    } else {
      load.path = open.store().objects().NewStagingPath();
      load.storage_version = "latest";
      load.table = NameOf(load.path);
    }
  }
  return loads;
}

std::string AddressDigest(const Endpoint& from) {
  std::string database = from.database;
  if (TraitsOf(from.dialect).HasConnectionString()) {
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

std::string TableRecipe(const LoadJob& load) {
  return fmt::format("its query\t{}\nits source\t{}\nits cursor or key\t{}",
                     Digest(ReplaceAll(load.query, "\r\n", "\n")), AddressDigest(load.endpoint),
                     IdentityDigest(load.increment));
}

std::string FullLoadReason(const Generation& generation, const LoadJob& load) {
  if (load.increment.cursor.empty() || IsCarriedOver(load)) return {};
  if (Contains(generation.full, load.table)) {
    return load.increment.keeps_deleted ? "--full was given, which drops the rows that were kept"
                                        : "--full was given";
  }
  if (!load.before) return "it has not been published yet";
  return load.continues ? "the last load left no watermark"
                        : ExplainChange(load.before->recipe, TableRecipe(load));
}

void CarryOverTables(OpenFlow& open) {
  const Generation& generation = open.generation();
  CarryOverJob job{generation.before_copy, generation.path,
                   open.flow().publication.value().storage_version};
  size_t unchanged = 0;
  for (size_t node = 0; node < open.flow().nodes.size(); ++node) {
    for (const LoadJob& load : PrepareLoads(open, node)) {
      unchanged += load.continues ? 1 : 0;
      if (IsCarriedOver(load)) job.tables.push_back(load.table);
    }
  }
  // What was taken out of the extract must leave no trace in the file.
  job.may_copy_file = unchanged == generation.before.tables.size();
  if (!job.tables.empty()) CallToPublish(open, std::move(job));
}

std::vector<NamedSecret> SecretsOf(const Flow& flow, const Node& node) {
  std::vector<NamedSecret> secrets;
  for (const Binding& binding : node.code.bindings) {
    if (binding.type != ParameterType::kSecret || !binding.in_database) continue;
    const ConnectionEntry& connection = flow.connections.Get(binding.connection);
    if (!connection.endpoint) continue;
    const std::string_view extension = TraitsOf(connection.endpoint->dialect).extension.name;
    if (extension.empty() || !Contains(flow.extensions, extension)) continue;
    secrets.push_back({SecretName(binding.connection), connection.endpoint.value()});
  }
  return secrets;
}

}  // namespace weir
