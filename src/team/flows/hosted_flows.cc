#include "team/flows/hosted_flows.h"

#include <fmt/core.h>

#include "base/text.h"
#include "commands/column_descriptions.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "commands/last_results.h"
#include "commands/refresh.h"
#include "exec/deliver/published_file.h"
#include "load/load_flow.h"
#include "plan/gate.h"
#include "plan/selection.h"
#include "team/connections/shared_connections.h"
#include "team/datasources/datasource_names.h"
#include "team/flows/team_policy.h"

namespace weir::team {
namespace {

constexpr std::string_view kFirstExtract =
    R"(# Grant this extract a connection, and name it as the source of each query.
[[queries]]
source = "connection"
file = "queries/first.sql"
table = "first"
)";

void RequireChecked(commands::LastResults& last, const std::string& output) {
  commands::FlowSession& opened = last.session();
  const std::vector<bool> gates = plan::WithGuards(
      opened.flow, plan::MatchNodes(opened.flow, {output.substr(0, output.find('.'))}));
  opened.checked.RequireUsable(gates);
  const std::vector<commands::Freshness> known =
      commands::Assess(opened, gates, commands::Volatile::kValid);
  for (const size_t node : opened.flow.order) {
    if (!gates[node] || (known[node].state == commands::Freshness::State::kValid &&
                         commands::StandingErrors(opened, node).empty()))
      continue;
    throw Error::Failed(
        fmt::format("the flow's node '{}' has not passed as it is now", known[node].id),
        "run the flow, which then writes this datasource");
  }
}

}  // namespace

std::string FileOf(const DataFolder& data_folder, const Item& flow) {
  return JoinPath(data_folder.FlowFolder(flow.id),
                  flow.kind == ItemKind::kFlow ? "flow.yaml" : graph::kDefaultExtract);
}

ShownItem CreateHostedFlow(const Caller& caller, const Item& wanted) {
  if (wanted.kind != ItemKind::kFlow && wanted.kind != ItemKind::kExtract)
    throw Error::Refused("the kind is flow or extract");
  AuthorizedSession session(caller, kToChange);
  const Item item = session.Create(wanted.kind, wanted.folder, wanted.name, wanted.description);
  const std::string file = FileOf(caller.team.data_folder, item);
  WriteFile(file, item.kind == ItemKind::kFlow ? "nodes: []\n" : kFirstExtract);
  if (item.kind == ItemKind::kExtract)
    WriteFile(FolderOf(file) + "/queries/first.sql", "SELECT 1 AS id\n");
  Sync({file, FolderOf(file), FolderOf(FolderOf(file))});
  session.Commit();
  return session.Show(item);
}

HostedFlow OpenHostedFlow(const Caller& caller, const std::string& id, Level level,
                          const std::string& environment) {
  const AuthorizedSession session(caller);
  HostedFlow flow{session.Require(id, kFlowKinds, level)};
  FlowGrants grants;
  for (const Item& connection : UsedBy(session.records(), id)) {
    Value settings = OpenSettings(session, connection);
    grants.connection_ids[connection.name] = connection.id;
    if (session.access().In(connection.folder).connect) {
      grants.connections.Put(connection.name) = std::move(settings);
      flow.sources->insert(connection.id);
    } else {
      grants.withheld[connection.name] = settings["type"].text;
    }
  }
  for (const auto& [datasource, record] : DatasourcesFrom(session.records(), id))
    grants.datasource_outputs.push_back(record.origin.subject);
  grants.find_datasource = [caller, found = flow.datasources,
                            sources = flow.sources](const std::string& reference) {
    const AuthorizedSession now(caller);
    try {
      sources->insert(found->emplace_back(ResolveDatasource(now, reference)).id);
    } catch (const Error& error) {
      for (const std::string& named : DatasourcesNamedBy(now, error)) sources->insert(named);
      throw;
    }
    return OpenRows(now, found->back()).table;
  };
  flow.options.path = FileOf(caller.team.data_folder, flow.item);
  if (!environment.empty()) flow.options.environment = environment;
  flow.options.host = std::make_shared<TeamPolicy>(caller, id, std::move(grants));
  return flow;
}

void RequireSourcesOf(const Caller& caller, const Origin& origin) {
  const HostedFlow hosted = OpenHostedFlow(caller, origin.item, Level::kView, origin.scope);
  commands::FlowSession opened({.flow = hosted.options, .pool = caller.team.pool.get()});
  const graph::Flow& flow = opened.flow;
  std::vector<bool> needed(flow.nodes.size(), true);
  if (origin.kind == Origin::Kind::kFlow) {
    needed = graph::Only(flow, commands::RequireOutput(opened.checked, origin.subject, "").node);
    graph::MarkAncestors(flow, needed);
  }
  for (size_t i = 0; i < needed.size(); ++i) {
    if (!needed[i]) continue;
    // One that lacks a connection does not compile far enough to name it.
    const bool lacks_source =
        flow.host->SourcesOf(flow.nodes[i]).contains(caller.user.id) ||
        (!opened.checked.faults().IsUsable(i) && !flow.host->WithheldConnections().empty());
    if (!lacks_source) continue;
    throw Error::Coded(kForbidden, fmt::format("that needs View on each datasource, and Connect on "
                                               "each connection, that the {} reads for it",
                                               NameOf(origin.kind)));
  }
}

bool IsFusedOutput(const HostedFlow& flow, const std::string& output) {
  const commands::FlowSession opened({.flow = flow.options});
  Problems unused;
  const std::optional<graph::OutputRef> found =
      graph::NodeIndex(opened.flow).FindOutput(Value::Text(output), unused);
  return found && opened.services.last()[found->node].value_or(store::Result()).IsFused();
}

std::unique_ptr<AuthorizedQuery> ReadHostedOutput(const Caller& caller, const HostedFlow& flow,
                                                  const Origin& origin, const std::string& folder) {
  const graph::FlowOptions& options = flow.options;
  if (origin.kind == Origin::Kind::kFlow) {
    const auto last =
        std::make_shared<commands::LastResults>(commands::SessionOptions{.flow = options});
    RequireChecked(*last, origin.subject);
    last->Add(origin.subject);
    auto query = std::make_unique<AuthorizedQuery>(caller, last->TakeRelations(), folder, last);
    commands::FlowSession& session = last->session();
    const std::vector<commands::ColumnDescriptions> described = commands::DescribeColumns(
        session, {commands::RequireOutput(session.checked, origin.subject, "")});
    for (const commands::ColumnDescription& it : described.at(0))
      query->descriptions()[it.column] = it.text;
    return query;
  }
  Problems problems;
  const graph::Flow extract = load::LoadFlow(options, problems);
  if (!extract.publication) throw Error(Error::Kind::kFailed, problems.Sorted());
  if (!StatFile(exec::PublishedPath(extract)))
    throw Error::Failed("the extract has not been published yet",
                        "refresh it, which then writes this datasource");
  // Under another name, which a refresh does not replace.
  const std::string link = folder + ".duckdb";
  LinkOrCopy(exec::PublishedPath(extract), link);
  const std::shared_ptr<void> lease(nullptr, [link](void*) { std::remove(link.c_str()); });
  return std::make_unique<AuthorizedQuery>(
      caller,
      std::vector<protocol::Relation>{
          {.path = link, .table = origin.subject, .is_read_only = true}},
      folder, lease);
}

}  // namespace weir::team
