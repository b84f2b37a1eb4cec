#include "team/flows/flow_reads_and_writes.h"

#include <fmt/core.h>

#include <algorithm>

#include "load/load_flow.h"
#include "team/flows/hosted_flows.h"
#include "team/lineage/open_lineage_columns.h"

namespace weir::team {
namespace {

void AddDatabases(const graph::Flow& flow, const graph::Node& node, FlowReach& reach) {
  for (const lang::DatabaseRead& read : node.code.reads) {
    const sql::Endpoint& endpoint = flow.connections.Get(read.connection).endpoint.value();
    reach.reads.insert(read.connection);
    std::ranges::move(read.query ? DatasetsOfQuery(endpoint, read.query->text())
                                 : std::vector{DatasetOf(endpoint, {read.schema, read.table})},
                      std::back_inserter(reach.trace.inputs));
  }
  if (const std::string cluster = node.kind_traits().connection; !cluster.empty())
    reach.reads.insert(cluster);
  const std::optional<lang::Export>& exported = node.code.exported;
  if (!exported || exported->connection.empty()) return;
  reach.writes.insert(exported->connection);
  if (const std::optional<lang::TableExport>& table = exported->table) {
    reach.appends |= table->mode == sql::WriteMode::kAppend;
    reach.trace.outputs.push_back(
        DatasetOf(flow.connections.Get(exported->connection).endpoint.value(),
                  {table->schema, table->table}));
  }
}

}  // namespace

FlowReach ReachOf(const Caller& caller, const std::string& id, const std::string& environment) {
  const HostedFlow hosted = OpenHostedFlow(caller, id, Level::kView, environment);
  Problems problems;
  const graph::Flow flow = load::LoadFlow(hosted.options, problems);
  FlowReach reach{*hosted.datasources};
  const std::shared_ptr<SqliteDatabase> records = caller.team.data_folder.Connect();
  reach.trace.job = JobOf(*records, hosted.item);
  for (const Item& item : reach.datasources)
    reach.trace.inputs.push_back(DatasetOf(*records, item));
  for (const graph::Node& node : flow.nodes) AddDatabases(flow, node, reach);
  const graph::Publication publication = flow.publication.value_or(graph::Publication());
  const std::string& cluster = publication.connection;
  if (!cluster.empty()) reach.writes.insert(cluster);
  for (const graph::PublishedTable& table : publication.tables) {
    reach.trace.outputs.push_back(cluster.empty()
                                      ? DatasetOf(*records, hosted.item, table.name)
                                      : DatasetOf(flow.connections.Get(cluster).endpoint.value(),
                                                  {publication.schema, table.name}));
  }
  if (caller.team.settings.HasOpenLineage())
    reach.trace.columns = TraceOfFlow(*records, hosted.item, flow, problems, reach.datasources);
  return reach;
}

std::string WhyUnsafeToRepeat(const Caller& caller, const std::string& id,
                              const std::string& environment) {
  const std::optional<Item> item = AuthorizedSession(caller).FindVisible(id);
  if (!item || item->kind != ItemKind::kFlow || !ReachOf(caller, id, environment).appends)
    return "";
  return fmt::format("the flow '{}' appends to a table", item->name);
}

}  // namespace weir::team
