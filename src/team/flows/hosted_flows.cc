#include "team/flows/hosted_flows.h"

#include <fmt/core.h>

#include "base/text.h"
#include "commands/flow_session.h"
#include "commands/flow_status.h"
#include "commands/last_results.h"
#include "commands/refresh.h"
#include "editor/connection_renames.h"
#include "editor/edits/layout.h"
#include "exec/deliver/published_file.h"
#include "load/load_flow.h"
#include "plan/gate.h"
#include "plan/selection.h"
#include "plan/sources.h"
#include "team/connections/shared_connections.h"
#include "team/datasources/datasource_names.h"
#include "team/lineage/open_lineage_columns.h"
#include "team/schedules/schedules.h"

namespace weir {
namespace {

constexpr std::string_view kFirstExtract =
    R"(# Grant this extract a connection, and name it as the source of each query.
[[queries]]
source = "connection"
file = "queries/first.sql"
table = "first"
)";

std::string FileOf(const Workspace& workspace, const Item& flow) {
  return JoinPath(workspace.FlowFolder(flow.id),
                  flow.kind == "flow" ? "flow.yaml" : kDefaultExtract);
}

void AddDatabases(const Flow& flow, const Node& node, FlowReach& reach) {
  for (const DatabaseRead& read : node.code.reads) {
    const Endpoint& endpoint = flow.connections.Get(read.connection).endpoint.value();
    reach.reads.insert(read.connection);
    std::ranges::move(read.query ? DatasetsOfQuery(endpoint, read.query->text())
                                 : std::vector{DatasetOf(endpoint, {read.schema, read.table})},
                      std::back_inserter(reach.trace.inputs));
  }
  if (!node.engine.empty()) reach.reads.insert(node.engine);
  const std::optional<Export>& exported = node.code.exported;
  if (!exported || exported->connection.empty()) return;
  reach.writes.insert(exported->connection);
  if (const std::optional<TableExport>& table = exported->table) {
    reach.appends |= !table->replace;
    reach.trace.outputs.push_back(
        DatasetOf(flow.connections.Get(exported->connection).endpoint.value(),
                  {table->schema, table->table}));
  }
}

// It asks once for each list, since a flow's results have only a few.
Store::SourceCheck SourceCheckFor(const Caller& caller) {
  return [caller,
          known = std::map<std::string, bool>{{"", true}}](const std::string& sources) mutable {
    if (!known.contains(sources))
      known[sources] = AuthorizedSession(caller).MayReadAll(Split(sources, ' '));
    return known[sources];
  };
}

void RequireChecked(LastResults& last, const std::string& output) {
  FlowSession& opened = last.session();
  const std::vector<bool> gates =
      WithGuards(opened.flow, Select(opened.flow, {output.substr(0, output.find('.'))}).named);
  opened.checked.RequireUsable(gates);
  const std::vector<Freshness> known = Assess(opened, gates, Volatile::kValid);
  for (const size_t node : opened.flow.order) {
    if (!gates[node] ||
        (known[node].state == Freshness::State::kValid && StandingErrors(opened, node).empty()))
      continue;
    throw Error::Failed(
        fmt::format("the flow's node '{}' has not passed as it is now", known[node].id),
        "run the flow, which then writes this datasource");
  }
}

}  // namespace

Shown CreateHostedFlow(const Caller& caller, const Item& wanted) {
  if (wanted.kind != "flow" && wanted.kind != "extract")
    throw Error::Refused("the kind is flow or extract");
  AuthorizedSession session(caller, kToChange);
  const Item item = session.Create(wanted.kind, wanted.folder, wanted.name, wanted.description);
  const std::string file = FileOf(caller.team.workspace, item);
  WriteFile(file, item.kind == "flow" ? "nodes: []\n" : kFirstExtract);
  if (item.kind == "extract") WriteFile(FolderOf(file) + "/queries/first.sql", "SELECT 1 AS id\n");
  Sync({file, FolderOf(file), FolderOf(FolderOf(file))});
  session.Commit();
  return session.Show(item);
}

HostedFlow OpenHostedFlow(const Caller& caller, const std::string& id, Level level,
                          const std::string& environment) {
  const AuthorizedSession session(caller);
  HostedFlow flow{session.Require(id, "flow extract", level)};
  Tenancy tenancy = caller.team.Enclosure(caller.user.id + "-" + id);
  tenancy.interpreters = caller.team.interpreters;
  tenancy.may_read_urls = caller.team.settings.allow_urls;
  for (const Item& connection : UsedBy(session.records(), id)) {
    Value settings = OpenSettings(session, connection);
    tenancy.connection_items[connection.name] = connection.id;
    if (session.access().In(connection.folder).connect) {
      tenancy.connections.Put(connection.name) = std::move(settings);
      flow.sources->insert(connection.id);
    } else {
      tenancy.withheld[connection.name] = settings["type"].text;
    }
  }
  for (const auto& [datasource, record] : DatasourcesFrom(session.records(), id))
    tenancy.published_outputs.push_back(record.origin.subject);
  tenancy.find_datasource = [caller, found = flow.datasources,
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
  tenancy.user = caller.user.id;
  tenancy.may_read = SourceCheckFor(caller);
  flow.options.path = FileOf(caller.team.workspace, flow.item);
  if (!environment.empty()) flow.options.environment = environment;
  flow.options.tenancy = std::make_shared<Tenancy>(std::move(tenancy));
  return flow;
}

std::vector<std::pair<Item, bool>> ListFlowConnections(const Caller& caller,
                                                       const std::string& id) {
  const AuthorizedSession session(caller);
  session.Require(id, "flow extract", Level::kView);
  std::vector<std::pair<Item, bool>> granted;
  for (const Item& item : UsedBy(session.records(), id))
    granted.emplace_back(item, session.access().In(item.folder).connect);
  return granted;
}

void SetFlowConnections(const Caller& caller, const std::string& id,
                        const std::vector<std::string>& connections) {
  AuthorizedSession session(caller, kToChange);
  Item flow = session.Require(id, "flow extract", Level::kEdit);
  const std::vector<Item> before = UsedBy(session.records(), id);
  for (const std::string& connection : connections) {
    if (std::ranges::count(before, connection, &Item::id) == 0)
      session.RequireConnect(session.Require(connection, "connection", Level::kNone));
  }
  SetUses(session.records(), id, connections);
  CheckConnectionNames(session, id);
  std::vector<std::string> names;
  for (const Item& connection : UsedBy(session.records(), id)) names.push_back(connection.name);
  if (!std::ranges::equal(before, UsedBy(session.records(), id), {}, &Item::id, &Item::id))
    SwitchOffSchedules(session, flow, "changed the connections of");
  session.Touch(flow);
  session.Audit(flow.kind + ".grant_connections", &flow, {{"connections", Join(names, ", ")}});
  session.Commit();
}

void AnnounceFlowChange(const Caller& caller, const std::string& id) {
  AuthorizedSession session(caller, kToChange);
  SwitchOffSchedules(session, session.Require(id, "flow extract", Level::kEdit), "changed");
  session.Commit();
}

void NoteFlowChange(const Caller& caller, const std::string& id, std::vector<std::string> files) {
  constexpr int64_t kOneSitting = 600'000;  // The editor saves as one types.
  std::erase(files, kLayoutFile);
  if (files.empty()) return;
  AuthorizedSession session(caller, kToChange);
  Item flow = session.Require(id, "flow extract", Level::kNone);
  const std::vector<AuditEvent> last = ListAuditEvents(session.records(), {.item = id, .limit = 1});
  const Details details = {{"files", Join(files, ", ")}};
  session.Touch(flow);
  if (last.empty() || last[0].user != flow.updated_by || last[0].details != details ||
      flow.updated - last[0].at > kOneSitting)
    session.Audit(flow.kind + ".update", &flow, details);
  session.Commit();
}

void FollowRenamedNodes(const Caller& caller, const std::string& id,
                        const std::vector<std::pair<std::string, std::string>>& renamed) {
  if (renamed.empty()) return;
  AuthorizedSession session(caller, kToChange);
  for (auto& [datasource, record] : DatasourcesFrom(session.records(), id)) {
    std::string& output = record.origin.subject;
    for (const auto& [from, to] : renamed) {
      if (output == from || output.starts_with(from + ".") || output.starts_with(from + "/"))
        output.replace(0, from.size(), to);
    }
    PutDatasource(session.records(), datasource.id, record);
  }
  session.Commit();
}

void FollowRenamedConnection(const Caller& caller, const Item& connection, const std::string& was) {
  uint64_t failed = 0;
  const AuthorizedSession session(caller);
  for (const Item& flow : UsersOf(session.records(), connection.id)) {
    if (!IsOneOf(flow.kind, "flow extract")) continue;
    try {
      RenameConnection({.path = FileOf(caller.team.workspace, flow)}, was, connection.name);
      session.Audit(flow.kind + ".update", &flow, {{"connection", connection.name}, {"was", was}});
    } catch (const Error& error) {
      ++failed;
      session.Audit(flow.kind + ".update", &flow,
                    {{"connection", connection.name}, {"failed", Told(error)}});
    }
  }
  if (failed == 0) return;
  // It names none, since the user may not see them.
  throw Error::Failed(fmt::format("the connection was renamed, but its old name is left in {}",
                                  Counted(failed, "flow")),
                      "the audit log says which, and why");
}

FlowReach ReachOf(const Caller& caller, const std::string& id, const std::string& environment) {
  const HostedFlow hosted = OpenHostedFlow(caller, id, Level::kView, environment);
  Problems problems;
  const Flow flow = LoadFlow(hosted.options, problems);
  FlowReach reach{*hosted.datasources};
  const std::shared_ptr<SqliteDatabase> records = caller.team.workspace.Connect();
  reach.trace.job = JobOf(*records, hosted.item);
  for (const Item& item : reach.datasources)
    reach.trace.inputs.push_back(DatasetOf(*records, item));
  for (const Node& node : flow.nodes) AddDatabases(flow, node, reach);
  const Publication publication = flow.publication.value_or(Publication());
  const std::string& cluster = publication.connection;
  if (!cluster.empty()) reach.writes.insert(cluster);
  for (const PublishedTable& table : publication.tables) {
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
  if (!item || item->kind != "flow" || !ReachOf(caller, id, environment).appends) return "";
  return fmt::format("the flow '{}' appends to a table", item->name);
}

void RequireSourcesOf(const Caller& caller, const Origin& origin) {
  const HostedFlow hosted = OpenHostedFlow(caller, origin.item, Level::kView, origin.scope);
  FlowSession opened({.flow = hosted.options, .pool = caller.team.pool.get()});
  const Flow& flow = opened.flow;
  std::vector<bool> needed(flow.nodes.size(), true);
  if (origin.kind == "flow") {
    needed = Only(flow, RequireOutput(opened.checked, origin.subject, "").node);
    MarkAncestors(flow, needed);
  }
  for (size_t i = 0; i < needed.size(); ++i) {
    if (!needed[i]) continue;
    // One that lacks a connection does not compile far enough to name it.
    const bool lacks_source =
        OwnSources(flow, flow.nodes[i]).contains(caller.user.id) ||
        (!opened.checked.faults().IsUsable(i) && !flow.tenancy->withheld.empty());
    if (!lacks_source) continue;
    throw Error::Coded(kForbidden, fmt::format("that needs View on each datasource, and Connect on "
                                               "each connection, that the {} reads for it",
                                               origin.kind));
  }
}

bool IsFusedOutput(const HostedFlow& flow, const std::string& output) {
  const FlowSession opened({.flow = flow.options});
  Problems unused;
  const std::optional<OutputRef> found =
      NodeIndex(opened.flow).FindOutput(Value::Text(output), unused);
  return found && opened.services.last()[found->node].value_or(Result()).IsFused();
}

std::unique_ptr<Reading> ReadHostedOutput(const Caller& caller, const HostedFlow& flow,
                                          const Origin& origin, const std::string& folder) {
  const FlowOptions& options = flow.options;
  if (origin.kind == "flow") {
    const auto last = std::make_shared<LastResults>(SessionOptions{.flow = options});
    RequireChecked(*last, origin.subject);
    last->Add(origin.subject);
    return std::make_unique<Reading>(caller, last->TakeRelations(), folder, last);
  }
  Problems problems;
  const Flow extract = LoadFlow(options, problems);
  if (!extract.publication) throw Error(Error::Kind::kFailed, problems.Sorted());
  if (!StatFile(PublishedPath(extract)))
    throw Error::Failed("the extract has not been published yet",
                        "refresh it, which then writes this datasource");
  // Under another name, which a refresh does not replace.
  const std::string link = folder + ".duckdb";
  LinkOrCopy(PublishedPath(extract), link);
  const std::shared_ptr<void> lease(nullptr, [link](void*) { std::remove(link.c_str()); });
  return std::make_unique<Reading>(
      caller, std::vector<Relation>{{.path = link, .table = origin.subject, .is_read_only = true}},
      folder, lease);
}

}  // namespace weir
