#include "load/yaml/publish_entry.h"

#include <set>

#include "base/text.h"
#include "graph/engines.h"
#include "graph/value_fields.h"

namespace weir::load {
namespace {

// The value of `key` in the flow's environment: a path, or the schema of a cluster.
std::optional<Value> ReadPlace(const graph::Fields& fields, const char* key,
                               const graph::Flow& flow, Problems& problems) {
  const Value* place = nullptr;
  const Value& environments = fields.Map("environments");
  for (size_t i = 0; i < environments.keys.size(); ++i) {
    const Value* own =
        graph::Fields(environments.items[i], "an environment", key, problems).RequiredScalar(key);
    if (environments.keys[i].text == flow.environment) place = own;
  }
  if (place == nullptr) place = fields.RequiredScalar(key);
  if (place == nullptr) return std::nullopt;
  std::optional<Value> resolved =
      lang::VariableResolver(flow.variables, problems).ResolvePath(*place);
  if (!resolved) return std::nullopt;
  if (resolved->pending || resolved->text.empty()) {
    problems.AddError("invalid-value", place->location,
                      std::string("the published ") + key + " must be known before the run starts");
  }
  resolved->location = place->location;
  return resolved;
}

void AimAtCluster(const graph::Fields& fields, graph::Publication& publication, graph::Flow& flow,
                  Problems& problems) {
  const Value* written = fields.RequiredScalar("connection");
  const std::optional<Value> name =
      written != nullptr ? lang::VariableResolver(flow.variables, problems).Resolve(*written)
                         : std::nullopt;
  const graph::ConnectionEntry* cluster = name ? graph::UseCluster(flow, *name, problems) : nullptr;
  if (cluster == nullptr) return;
  publication.connection = name->text;
  publication.schema = publication.path;
  publication.path = name->text + "." + publication.schema;
  if (!SameWord(publication.schema, cluster->working_schema)) return;
  problems.AddError("invalid-value", publication.location,
                    "the published schema cannot be the connection's working schema");
}

}  // namespace

std::optional<graph::Publication> ReadPublication(const Value& value, graph::Flow& flow,
                                                  Problems& problems) {
  const bool in_cluster = value.Find("connection") != nullptr;
  const graph::Fields fields(value, "'publish'",
                             in_cluster ? "connection schema environments tables"
                                        : "path environments tables storage_version connection",
                             problems);
  const std::optional<Value> place =
      ReadPlace(fields, in_cluster ? "schema" : "path", flow, problems);
  if (!place) return std::nullopt;

  graph::Publication publication{.path = place->text, .location = place->location};
  if (in_cluster) AimAtCluster(fields, publication, flow, problems);
  if (const Value* version = fields.Scalar("storage_version")) {
    publication.storage_version = version->text;
  }
  const Value& tables = fields.Map("tables");
  std::set<std::string> names;
  for (size_t i = 0; i < tables.keys.size(); ++i) {
    const Value& name = tables.keys[i];
    if (name.text.empty() || !names.insert(Lower(name.text)).second) {
      problems.AddError("invalid-name", name.location,
                        "each table needs a name of its own, in any letter case");
    }
    publication.tables.push_back({name.text, tables.items[i], {}});
  }
  if (names.empty()) problems.AddError("missing-key", value.location, "'publish' needs 'tables'");
  return publication;
}

}  // namespace weir::load
