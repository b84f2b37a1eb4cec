#include "team/lineage/open_lineage_events.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "base/hash.h"
#include "base/json_text.h"
#include "base/text.h"
#include "sql/dialect_traits.h"
#include "sql/table_mentions.h"
#include "team/auth/worker_sandbox.h"
#include "team/datasources/datasource_records.h"
#include "team/lineage/open_lineage_columns.h"

namespace weir::team {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kProducer = "urn:weir:" WEIR_VERSION;

std::string PathOf(SqliteDatabase& records, const Item& item) {
  const std::optional<Item> folder =
      item.folder == kTopFolder ? std::nullopt : FindItem(records, item.folder);
  return folder ? PathOf(records, *folder) + "/" + item.name : item.name;
}

// The same for the same run, also after a restart.
std::string UuidOf(const std::string& run) {
  const std::string digits = Digest(run);
  return fmt::format("{}-{}-4{}-8{}-{}", digits.substr(0, 8), digits.substr(8, 4),
                     digits.substr(13, 3), digits.substr(17, 3), digits.substr(20));
}

Json Facet(const char* version, const char* name, const Json& fields) {
  Json facet = {
      {"_producer", kProducer},
      {"_schemaURL",
       fmt::format("https://openlineage.io/spec/facets/{0}/{1}.json#/$defs/{1}", version, name)}};
  facet.update(fields);
  return facet;
}

Json Encode(const std::vector<Dataset>& datasets, const std::string& own_space, bool are_written,
            const std::vector<Json>& column_facets = {}) {
  Json list = Json::array();
  std::set<std::pair<std::string, std::string>> seen;
  for (size_t i = 0; i < datasets.size(); ++i) {
    const Dataset& dataset = datasets[i];
    if (!seen.emplace(dataset.space, dataset.name).second) continue;
    Json json = {{"namespace", dataset.space.empty() ? own_space : dataset.space},
                 {"name", dataset.name}};
    Json fields = Json::array();
    for (const auto& [name, type] : dataset.columns)
      fields.push_back({{"name", name}, {"type", type}});
    if (!fields.empty())
      json["facets"]["schema"] = Facet("1-1-1", "SchemaDatasetFacet", {{"fields", fields}});
    if (i < column_facets.size() && !column_facets[i].is_null())
      json["facets"]["columnLineage"] =
          Facet("1-2-0", "ColumnLineageDatasetFacet", column_facets[i]);
    if (are_written && dataset.rows) {
      json["outputFacets"]["outputStatistics"] =
          Facet("1-0-2", "OutputStatisticsOutputDatasetFacet", {{"rowCount", *dataset.rows}});
    }
    list.push_back(std::move(json));
  }
  return list;
}

Json EncodeRun(Team& team, const ItemRun& run) {
  Json json = {{"runId", UuidOf(run.id)}};
  if (run.slot != 0) {
    json["facets"]["nominalTime"] =
        Facet("1-0-1", "NominalTimeRunFacet", {{"nominalStartTime", UtcText(run.slot)}});
  }
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  const ItemRun parent = FindItemRun(*records, run.parent).value_or(ItemRun());
  if (const std::optional<Item> group = FindItem(*records, parent.item)) {
    const Json job = {{"namespace", team.settings.lineage_namespace},
                      {"name", JobOf(*records, *group)}};
    json["facets"]["parent"] =
        Facet("1-0-1", "ParentRunFacet", {{"run", {{"runId", UuidOf(parent.id)}}}, {"job", job}});
  }
  if (!run.error.empty()) {
    json["facets"]["errorMessage"] = Facet(
        "1-0-1", "ErrorMessageRunFacet", {{"message", run.error}, {"programmingLanguage", "SQL"}});
  }
  return json;
}

const char* TypeOf(const ItemRun& run) {
  if (!run.HasEnded()) return "START";
  if (run.status == ItemRun::Status::kOk) return "COMPLETE";
  return run.interrupted ? "ABORT" : "FAIL";
}

}  // namespace

std::string JobOf(SqliteDatabase& records, const Item& item) {
  const std::string kind = item.kind == ItemKind::kScript       ? "SQL script"
                           : item.kind == ItemKind::kDatasource ? "refresh"
                                                                : KindInWords(item.kind);
  return fmt::format("{} ({})", PathOf(records, item), kind);
}

Dataset DatasetOf(SqliteDatabase& records, const Item& item, const std::string& table) {
  if (!table.empty()) return {.name = PathOf(records, item) + "/" + table};
  const DatasourceRecord record = FindDatasource(records, item.id).value_or(DatasourceRecord());
  return {"", PathOf(records, item), record.Columns(), record.rows};
}

Dataset DatasetOf(const sql::Endpoint& endpoint, std::vector<std::string> name) {
  const sql::DialectTraits& traits = sql::TraitsOf(endpoint.dialect);
  const sql::OpenLineageTraits& naming = traits.open_lineage;
  const std::string scheme(naming.scheme.empty() ? traits.type : naming.scheme);
  std::erase(name, "");
  if (traits.connection.address == sql::ConnectionTraits::Address::kProject) {
    std::vector<std::string> full = Split(endpoint.database, '/');
    name = Split(Join(name, "."), '.');  // One pair of quotes may hold several parts.
    full.resize(std::min(full.size(), 3 - std::min<size_t>(3, name.size())));
    full.insert(full.end(), name.begin(), name.end());
    return {scheme, Join(full, ".")};
  }
  if (traits.IsFile()) return {"file://" + endpoint.database, Join(name, ".")};
  if (traits.HasConnectionString()) return {scheme, Join(name, ".")};
  std::vector<std::string> above = Split(endpoint.database, '/');
  if (!naming.default_schema.empty()) above.emplace_back(naming.default_schema);
  if (traits.connection.user_is_schema) above.push_back(endpoint.user);
  above.resize(
      std::min(above.size(), naming.name_parts - std::min(naming.name_parts, name.size())));
  name.insert(name.begin(), above.begin(), above.end());
  return {fmt::format("{}://{}:{}", scheme, endpoint.host,
                      endpoint.port != 0 ? endpoint.port : traits.connection.default_port),
          Join(name, ".")};
}

std::vector<Dataset> DatasetsOfQuery(const sql::Endpoint& endpoint, const std::string& sql) {
  std::vector<Dataset> datasets;
  for (const std::vector<std::string>& name : sql::TablesOf(endpoint.dialect, sql))
    datasets.push_back(DatasetOf(endpoint, name));
  return datasets;
}

void SendOpenLineageEvent(Team& team, const ItemRun& run, const RunTrace& trace) {
  const commands::TeamSettings& settings = team.settings;
  if (!settings.HasOpenLineage()) return;
  // A flow's own events have the datasources that come from it.
  if (run.attempts == 0 || run.cause == ItemRun::Cause::kFlow || !run.node.empty()) return;
  const std::string& space = settings.lineage_namespace;
  Json job = {{"namespace", space}, {"name", trace.job}};
  if (!trace.sql.empty())
    job["facets"]["sql"] = Facet("1-0-1", "SQLJobFacet", {{"query", trace.sql}});
  const Json event = {
      {"eventType", TypeOf(run)},
      {"eventTime", UtcText(team.now())},
      {"producer", kProducer},
      {"schemaURL", "https://openlineage.io/spec/2-0-2/OpenLineage.json#/$defs/RunEvent"},
      {"run", EncodeRun(team, run)},
      {"job", job},
      {"inputs", Encode(trace.inputs, space, false)},
      {"outputs", Encode(trace.outputs, space, true)}};
  Notification notification{settings.lineage_url, settings.lineage_file, Dump(event),
                            settings.lineage_token, run.id};
  if (trace.columns && run.status == ItemRun::Status::kOk && !trace.outputs.empty()) {
    notification.held_bytes = notification.body.size() + trace.columns->Bytes();
    notification.complete = [event, trace, space, parser = SandboxedReader(team, "openlineage")] {
      Json fuller = event;
      fuller["outputs"] = Encode(trace.outputs, space, true,
                                 ColumnFacets(*trace.columns, trace.outputs, space, parser));
      return Dump(fuller);
    };
  }
  team.lineage.Post(std::move(notification));
}

}  // namespace weir::team
