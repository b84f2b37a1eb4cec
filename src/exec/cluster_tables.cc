#include "exec/cluster_tables.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/hex.h"
#include "base/text.h"
#include "exec/node_parts.h"
#include "protocol/schema.h"
#include "store/data_folder.h"

namespace weir::exec {
namespace {

constexpr int64_t kMostInteractiveRows = 100'000;

// It tells the tables of projects apart that share a working schema.
std::string PrefixFile(const std::string& project_folder) {
  return store::DataPath(project_folder, "table-prefix");
}

std::string SweepFile(const std::string& project_folder) {
  return project_folder + "/.weir/sweep";
}

// What the store remembers the name of an output's copy in a cluster by.
std::string CopyKey(const store::Output& output, const std::string& cluster) {
  return Digest("copy\n" + output.version + cluster);
}

std::vector<std::string> ColumnsThatBecomeText(const std::string& schema) {
  std::vector<std::string> names;
  for (const auto& [name, type] : protocol::StoredColumns(schema)) {
    if (type.ends_with(']') || type.starts_with("STRUCT") || type.starts_with("MAP"))
      names.push_back(name);
  }
  return names;
}

void ThrowIfFailed(const protocol::Reply::Body& reply, const std::string& doing) {
  if (const auto* failure = std::get_if<protocol::Failure>(&reply))
    throw Error::Failed(doing + ": " + failure->message, failure->hint);
}

std::vector<std::string> TableNamesIn(const protocol::Reply::Body& reply) {
  std::vector<std::string> names;
  for (const protocol::LoadedColumn& entry : std::get<protocol::Catalog>(reply).entries)
    names.push_back(entry.name);
  return names;
}

}  // namespace

bool HasUsedCluster(const std::string& project_folder) {
  return StatFile(PrefixFile(project_folder)).has_value();
}

void AskForSweep(const std::string& project_folder) {
  if (HasUsedCluster(project_folder)) WriteFile(SweepFile(project_folder), "");
}

protocol::Cluster ClusterTables::Get(const std::string& connection) {
  Problems problems;
  const graph::ConnectionEntry* entry =
      flow_.connections.Use(Value::Text(connection), false, problems);
  if (entry == nullptr) throw Error(Error::Kind::kFailed, problems.Sorted());
  if (entry->working_schema.empty())
    throw Error::Failed(fmt::format("'{}' is no longer a cluster", connection));
  return {entry->endpoint.value(), entry->working_schema, entry->timeout_secs};
}

std::string ClusterTables::IdentityOf(const std::string& connection) {
  const protocol::Cluster cluster = Get(connection);
  const sql::Endpoint& at = cluster.endpoint;
  return Digest(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", connection, at.host, at.port, at.user,
                            at.database, cluster.schema));
}

const std::string& ClusterTables::Prefix() {
  if (!prefix_.empty()) return prefix_;
  const std::string path = PrefixFile(store_.project_folder());
  if (StatFile(path)) prefix_ = Trim(ReadFile(path));
  // A damaged one could start the names of other tables.
  if (prefix_.size() != 14 || !prefix_.starts_with("weir_") || !IsIdentifier(prefix_)) {
    store::MakeDataFolder(store_.project_folder());
    WriteFile(path, (prefix_ = "weir_" + RandomHex(8) + "_") + "\n");
  }
  return prefix_;
}

std::string ClusterTables::NewName(const std::string& key) {
  return Prefix() + key.substr(0, 16) + "_" + RandomHex(8);
}

const SideJobs::Answer& ClusterTables::Ask(const std::string& key, const std::string& doing,
                                           const std::function<protocol::Job()>& make) {
  const SideJobs::Answer& answer = jobs_.Get(key, make);
  ThrowIfFailed(answer.reply, doing);
  return answer;
}

std::vector<std::string> ClusterTables::Call(protocol::ClusterTablesJob job,
                                             const std::string& connection) {
  job.cluster = Get(connection);
  const protocol::Reply reply = worker_().Call(std::move(job));
  ThrowIfFailed(reply.body, "on '" + connection + "'");
  return TableNamesIn(reply.body);
}

const std::set<std::string>& ClusterTables::TablesOf(const std::string& connection) {
  if (!tables_.contains(connection)) {
    const auto make = [&] { return protocol::ClusterTablesJob{.cluster = Get(connection)}; };
    const std::vector<std::string> names =
        TableNamesIn(Ask("tables " + connection, "on '" + connection + "'", make).reply);
    tables_[connection] = {names.begin(), names.end()};
  }
  return tables_.at(connection);
}

bool ClusterTables::Holds(const store::Result& result) {
  return std::ranges::all_of(result.outputs, [&](const store::Output& output) {
    const store::ClusterTable* table = output.table();
    return table == nullptr || TablesOf(table->connection).contains(table->name);
  });
}

store::ClusterTable ClusterTables::Place(const store::Output& output, const std::string& connection,
                                         const std::string& label) {
  if (output.table() != nullptr && output.table()->connection == connection) return *output.table();
  const protocol::Cluster cluster = Get(connection);
  const std::string key = CopyKey(output, IdentityOf(connection));
  store::ClusterTable table{connection, cluster.schema, store_.Recall(key).value_or("")};
  if (is_interactive_ && !table.name.empty()) return table;
  if (is_interactive_) {
    throw Error::Failed(fmt::format("the rows of {} are not on '{}' yet", label, connection),
                        "run the node once, which copies them");
  }
  if (TablesOf(connection).contains(table.name)) return table;

  const protocol::Relation rows =
      output.table() != nullptr ? Fetch(output) : RelationOf(output, store_.objects());
  const auto make = [&] {
    return protocol::WriteTableJob{
        .endpoint = cluster.endpoint, .to = {table.schema, NewName(key)}, .rows = rows};
  };
  const protocol::Job& copied =
      Ask("copy " + key, fmt::format("cannot copy {} to '{}'", label, connection), make).job;
  table.name = std::get<protocol::WriteTableJob>(copied).to.table;
  tables_.at(connection).insert(table.name);
  store_.Remember(key, table.name);
  notes_.push_back(
      {MessageLevel::kInfo,
       fmt::format("copied {} of {} to '{}'", Counted(static_cast<uint64_t>(output.rows), "row"),
                   label, connection)});
  for (const std::string& column : ColumnsThatBecomeText(rows.schema))
    notes_.push_back({MessageLevel::kWarning,
                      fmt::format("column '{}' of {} is JSON text there", column, label)});
  return table;
}

protocol::Relation ClusterTables::Fetch(const store::Output& output) {
  const std::string place = store::EncodePlace(output.place);
  if (const auto known = fetched_.find(place); known != fetched_.end()) return known->second;
  const auto& table = std::get<store::ClusterTable>(output.place);
  if (is_interactive_ && !most_rows_ && output.rows > kMostInteractiveRows) {
    throw Error::Failed(
        fmt::format("this result has {} on '{}', and the editor fetches at most 100,000",
                    Counted(static_cast<uint64_t>(output.rows), "row"), table.connection),
        fmt::format("preview the node, or query {}.{} there", table.schema, table.name));
  }
  const sql::Dialect dialect = Get(table.connection).endpoint.dialect;
  const auto [rows, count] =
      FetchQuery(table.connection,
                 "SELECT * FROM " + sql::QuoteTable(dialect, table.schema, table.name), most_rows_);
  if (most_rows_) return rows;
  if (std::cmp_not_equal(count, output.rows)) {
    throw Error::Failed(fmt::format("the table {}.{} on '{}' was altered", table.schema, table.name,
                                    table.connection),
                        "compute it again with 'weir run --force'");
  }
  notes_.push_back({MessageLevel::kInfo,
                    fmt::format("fetched {} from '{}'", Counted(count, "row"), table.connection)});
  return fetched_[place] = rows;
}

std::pair<protocol::Relation, uint64_t> ClusterTables::FetchQuery(const std::string& connection,
                                                                  const std::string& sql,
                                                                  std::optional<uint64_t> rows) {
  const protocol::Cluster cluster = Get(connection);
  const std::string doing = "cannot fetch from '" + connection + "'";
  const std::string key = fmt::format("{}\n{}\n{}", connection, rows.value_or(UINT64_MAX), sql);
  MakeFolders(store_.objects().staging_folder());
  const SideJobs::Answer& loaded = Ask("fetch " + key, doing, [&] {
    return protocol::LoadJob{.endpoint = cluster.endpoint,
                             .query = sql,
                             .timeout_secs = cluster.timeout_secs,
                             .enough_rows = rows,
                             .path = store_.objects().NewStagingPath(),
                             .storage_version = "latest",
                             .table = "fetched"};
  });
  const SideJobs::Answer& stored = Ask("store " + key, doing, [&] {
    const auto& load = std::get<protocol::LoadJob>(loaded.job);
    return protocol::NodeJob{.relations = {{.path = load.path, .table = load.table}},
                             .tasks = {{.path = store_.objects().NewStagingPath()}}};
  });
  for (const Message& message : std::get<protocol::Transferred>(loaded.reply).messages)
    notes_.push_back(message);
  const protocol::TaskResult& task = std::get<protocol::NodeResult>(stored.reply).tasks.at(0);
  if (task.failure) throw Error::Failed(doing + ": " + task.failure->message, task.failure->hint);
  return {{std::get<protocol::NodeJob>(stored.job).tasks[0].path, task.schema}, task.rows};
}

std::set<std::string> ClusterTables::Used(const store::Results& results) const {
  std::set<std::string> connections;
  for (const graph::Node& node : flow_.nodes) connections.insert(node.kind_traits().connection);
  if (flow_.publication) connections.insert(flow_.publication->connection);
  for (const std::optional<store::Result>& result : results) {
    if (result && result->IsInCluster()) connections.insert(result->outputs[0].table()->connection);
  }
  connections.erase("");
  return connections;
}

size_t ClusterTables::Sweep(const std::string& connection) {
  protocol::ClusterTablesJob job{.kind = protocol::ClusterTablesJob::Kind::kSweep,
                                 .prefix = Prefix()};
  const std::string identity = IdentityOf(connection);
  for (Cursor row = store_.database().Query("SELECT version, object FROM outputs"); row.Next();) {
    const store::Output output{.version = row.Text(0), .place = store::DecodePlace(row.Text(1), 0)};
    if (const store::ClusterTable* table = output.table()) job.tables.push_back(table->name);
    if (const auto copy = store_.Recall(CopyKey(output, identity))) job.tables.push_back(*copy);
  }
  return Call(std::move(job), connection).size();
}

void ClusterTables::SweepIfAsked(const store::Results& results) try {
  if (!StatFile(SweepFile(store_.project_folder()))) return;
  for (const std::string& connection : Used(results)) Sweep(connection);
  RemoveTree(SweepFile(store_.project_folder()));
} catch (const Error& error) {
  if (error.kind() == Error::Kind::kInterrupted) throw;  // Otherwise the next run tries again.
}

}  // namespace weir::exec
