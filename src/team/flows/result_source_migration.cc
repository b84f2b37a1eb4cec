#include "team/flows/result_source_migration.h"

#include "base/log.h"
#include "base/text.h"
#include "load/load_flow.h"
#include "plan/sources.h"
#include "store/readable_files.h"
#include "team/datasources/datasource_records.h"
#include "team/flows/hosted_flows.h"

namespace weir::team {
namespace {

// Names are looked up as they were for its last runner.
void AssumeSourcesOf(Team& team, SqliteDatabase& records, const Item& flow) {
  const std::string folder = team.data_folder.FlowFolder(flow.id);
  const std::optional<ItemRun> last = LastSuccessOf(records, flow.id);
  const std::string runner = last ? last->user : flow.updated_by;
  const std::optional<User> user = FindUserNamed(records, runner);
  if (!user || !StatFile(folder + "/.weir/state.db")) return;
  const Caller caller{team, *user};
  store::Store store(folder, store::Store::Access::kWrite);
  graph::SourceSet sources;
  for (const Item& connection : UsedBy(records, flow.id)) sources.insert(connection.id);
  for (const std::string& environment :
       records.Query("SELECT environment FROM runs WHERE item = ? UNION SELECT 'dev'", flow.id)
           .All([](const Cursor& row) { return row.Text(0); })) {
    const HostedFlow hosted = OpenHostedFlow(caller, flow.id, Level::kView, environment);
    Problems unused;
    const graph::Flow loaded = load::LoadFlow(hosted.options, unused);
    sources.merge(plan::SourcesOfFlow(loaded, loaded.nodes));
  }
  store::AssumeSources(store, plan::WriteSources(sources));
  records.Run("UPDATE runs SET sources = ? WHERE item = ? AND status = 'ok'",
              Join({sources.begin(), sources.end()}, "\n"), flow.id);
}

// Such a description was not typed by anyone, and tells the datasource's readers of another folder.
void ForgetWritersNames(SqliteDatabase& records) {
  std::vector<Item> described;
  SearchItems(records, ItemKind::kDatasource, "Written by the SQL script",
              [&](Item item, bool) { described.push_back(std::move(item)); });
  for (Item& item : described) {
    const Origin origin = FindDatasource(records, item.id).value().origin;
    if (!HasFormat1Description(item) ||
        FindItem(records, origin.item).value_or(Item()).folder == item.folder)
      continue;
    item.description.clear();
    PutItem(records, item);
  }
}

}  // namespace

void MigrateResultSources(Team& team) {
  const std::shared_ptr<SqliteDatabase> records = team.data_folder.Connect();
  if (records->Query("SELECT 1 FROM facts WHERE name = 'has sources'").Next()) return;
  records->Run(
      "UPDATE runs SET sources = (SELECT id FROM users WHERE name = runs.user) "
      "WHERE user IN (SELECT name FROM users) AND (sources = 'unknown' OR item IN "
      "(SELECT id FROM items WHERE kind IN ('flow', 'extract')))");
  records->Run(
      "UPDATE runs SET sources = (SELECT origin_item FROM datasources WHERE item = runs.item) "
      "WHERE status = 'failed' AND item IN (SELECT item FROM datasources)");
  ForgetWritersNames(*records);
  std::vector<Item> flows;
  for (const ItemKind kind : {ItemKind::kFlow, ItemKind::kExtract})
    SearchItems(*records, kind, "", [&](Item item, bool) { flows.push_back(std::move(item)); });
  for (const Item& flow : flows) {
    try {
      AssumeSourcesOf(team, *records, flow);
    } catch (const Error& error) {
      Log("warning", "upgrade", {{"item", flow.id}, {"message", error.what()}});
    }
  }
  records->Run("INSERT INTO facts VALUES ('has sources', '')");
}

}  // namespace weir::team
