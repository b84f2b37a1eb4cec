#include "exec/cluster_tables.h"

#include <fmt/core.h>

#include "base/hash.h"
#include "base/hex.h"
#include "base/text.h"
#include "protocol/schema.h"
#include "store/data_folder.h"

namespace weir {
namespace {

constexpr int64_t kMostInteractiveRows = 100'000;

// It tells the tables of projects apart that share a working schema.
std::string PrefixFile(const std::string& project_folder) {
  return DataPath(project_folder, "table-prefix");
}

std::string SweepFile(const std::string& project_folder) {
  return project_folder + "/.weir/sweep";
}

// What the store remembers the name of an output's copy in a cluster by.
std::string CopyKey(const Output& output, const std::string& cluster) {
  return Digest("copy\n" + output.version + cluster);
}

std::vector<std::string> ColumnsThatBecomeText(const std::string& schema) {
  std::vector<std::string> names;
  for (const auto& [name, type] : StoredColumns(schema)) {
    if (type.ends_with(']') || type.starts_with("STRUCT") || type.starts_with("MAP"))
      names.push_back(name);
  }
  return names;
}

}  // namespace

ClusterTable ClusterTable::Of(const Output& output) {
  const std::vector<std::string> parts = Split(output.object.substr(kInCluster.size()), '\n');
  return {Join({parts.begin() + 2, parts.end()}, "\n"), parts.at(0), parts.at(1)};
}

std::string ClusterTable::Object() const {
  return fmt::format("{}{}\n{}\n{}", kInCluster, schema, name, connection);
}

bool HasUsedCluster(const std::string& project_folder) {
  return StatFile(PrefixFile(project_folder)).has_value();
}

void AskForSweep(const std::string& project_folder) {
  if (HasUsedCluster(project_folder)) WriteFile(SweepFile(project_folder), "");
}

Cluster Clusters::Get(const std::string& connection) {
  Problems problems;
  const ConnectionEntry* entry = flow_.connections.Use(Value::Text(connection), false, problems);
  if (entry == nullptr) throw Error(Error::Kind::kFailed, problems.Sorted());
  if (entry->working_schema.empty())
    throw Error::Failed(fmt::format("'{}' is no longer a cluster", connection));
  return {entry->endpoint.value(), entry->working_schema, entry->timeout_secs};
}

std::string Clusters::IdentityOf(const std::string& connection) {
  const Cluster cluster = Get(connection);
  const Endpoint& at = cluster.endpoint;
  return Digest(fmt::format("{}\n{}\n{}\n{}\n{}\n{}", connection, at.host, at.port, at.user,
                            at.database, cluster.schema));
}

const std::string& Clusters::Prefix() {
  if (!prefix_.empty()) return prefix_;
  const std::string path = PrefixFile(store_.project_folder());
  if (StatFile(path)) prefix_ = Trim(ReadFile(path));
  // A damaged one could start the names of other tables.
  if (prefix_.size() != 14 || !prefix_.starts_with("weir_") || !IsIdentifier(prefix_)) {
    MakeDataFolder(store_.project_folder());
    WriteFile(path, (prefix_ = "weir_" + RandomHex(8) + "_") + "\n");
  }
  return prefix_;
}

std::string Clusters::NewName(const std::string& key) {
  return Prefix() + key.substr(0, 16) + "_" + RandomHex(8);
}

Reply::Body Clusters::Ask(Job job, const std::string& doing) {
  Reply reply = worker_().Call(std::move(job));
  if (const auto* failure = std::get_if<Failure>(&reply.body))
    throw Error::Failed(doing + ": " + failure->message, failure->hint);
  return std::move(reply.body);
}

std::vector<std::string> Clusters::Call(ClusterTablesJob job, const std::string& connection) {
  job.cluster = Get(connection);
  const Reply::Body found = Ask(std::move(job), "on '" + connection + "'");
  std::vector<std::string> names;
  for (const LoadedColumn& entry : std::get<Catalog>(found).entries) names.push_back(entry.name);
  return names;
}

const std::set<std::string>& Clusters::TablesOf(const std::string& connection) {
  if (!tables_.contains(connection)) {
    const std::vector<std::string> names = Call({}, connection);
    tables_[connection] = {names.begin(), names.end()};
  }
  return tables_.at(connection);
}

bool Clusters::Holds(const Result& result) {
  return !result.IsInCluster() || std::ranges::all_of(result.outputs, [&](const Output& output) {
    const ClusterTable table = ClusterTable::Of(output);
    return TablesOf(table.connection).contains(table.name);
  });
}

ClusterTable Clusters::Place(const Output& output, const std::string& connection,
                             const std::string& label) {
  if (output.IsInCluster() && ClusterTable::Of(output).connection == connection)
    return ClusterTable::Of(output);
  const Cluster cluster = Get(connection);
  const std::string key = CopyKey(output, IdentityOf(connection));
  ClusterTable table{connection, cluster.schema, store_.Recall(key).value_or("")};
  if (is_interactive_ && !table.name.empty()) return table;
  if (is_interactive_) {
    throw Error::Failed(fmt::format("the rows of {} are not on '{}' yet", label, connection),
                        "run the node once, which copies them");
  }
  if (TablesOf(connection).contains(table.name)) return table;

  table.name = NewName(key);
  const Relation rows = output.IsInCluster()
                            ? Fetch(output)
                            : Relation{store_.objects().PathOf(output.object), output.schema};
  Ask(WriteTableJob{.endpoint = cluster.endpoint, .to = {table.schema, table.name}, .rows = rows},
      fmt::format("cannot copy {} to '{}'", label, connection));
  tables_.at(connection).insert(table.name);
  store_.Remember(key, table.name);
  notes_.push_back(
      {"info", fmt::format("copied {} of {} to '{}'",
                           Counted(static_cast<uint64_t>(output.rows), "row"), label, connection)});
  for (const std::string& column : ColumnsThatBecomeText(rows.schema))
    notes_.push_back(
        {"warning", fmt::format("column '{}' of {} is JSON text there", column, label)});
  return table;
}

Relation Clusters::Fetch(const Output& output) {
  if (const auto known = fetched_.find(output.object); known != fetched_.end())
    return known->second;
  const ClusterTable table = ClusterTable::Of(output);
  if (is_interactive_ && !most_rows_ && output.rows > kMostInteractiveRows) {
    throw Error::Failed(
        fmt::format("this result has {} on '{}', and the editor fetches at most 100,000",
                    Counted(static_cast<uint64_t>(output.rows), "row"), table.connection),
        fmt::format("preview the node, or query {}.{} there", table.schema, table.name));
  }
  const Dialect dialect = Get(table.connection).endpoint.dialect;
  const auto [rows, count] =
      FetchQuery(table.connection, "SELECT * FROM " + QuoteTable(dialect, table.schema, table.name),
                 most_rows_);
  if (most_rows_) return rows;
  if (std::cmp_not_equal(count, output.rows)) {
    throw Error::Failed(fmt::format("the table {}.{} on '{}' was altered", table.schema, table.name,
                                    table.connection),
                        "compute it again with 'weir run --force'");
  }
  notes_.push_back(
      {"info", fmt::format("fetched {} from '{}'", Counted(count, "row"), table.connection)});
  return fetched_[output.object] = rows;
}

std::pair<Relation, uint64_t> Clusters::FetchQuery(const std::string& connection,
                                                   const std::string& sql,
                                                   std::optional<uint64_t> rows) {
  const Cluster cluster = Get(connection);
  const std::string doing = "cannot fetch from '" + connection + "'";
  MakeFolders(store_.objects().staging_folder());
  const LoadJob load{.endpoint = cluster.endpoint,
                     .query = sql,
                     .timeout_secs = cluster.timeout_secs,
                     .enough_rows = rows,
                     .path = store_.objects().NewStagingPath(),
                     .storage_version = "latest",
                     .table = "fetched"};
  const Reply::Body loaded = Ask(load, doing);
  for (const Message& message : std::get<Transferred>(loaded).messages) notes_.push_back(message);
  const std::string path = store_.objects().NewStagingPath();
  const Reply::Body stored = Ask(
      NodeJob{.relations = {{.path = load.path, .table = load.table}}, .tasks = {{.path = path}}},
      doing);
  const TaskResult& task = std::get<NodeResult>(stored).tasks.at(0);
  if (task.failure) throw Error::Failed(doing + ": " + task.failure->message, task.failure->hint);
  return {{path, task.schema}, task.rows};
}

std::set<std::string> Clusters::Used(const std::vector<std::optional<Result>>& results) const {
  std::set<std::string> connections;
  for (const Node& node : flow_.nodes) connections.insert(node.engine);
  if (flow_.publication) connections.insert(flow_.publication->connection);
  for (const std::optional<Result>& result : results) {
    if (result && result->IsInCluster())
      connections.insert(ClusterTable::Of(result->outputs[0]).connection);
  }
  connections.erase("");
  return connections;
}

size_t Clusters::Sweep(const std::string& connection) {
  ClusterTablesJob job{.kind = ClusterTablesJob::Kind::kSweep, .prefix = Prefix()};
  const std::string identity = IdentityOf(connection);
  for (Cursor row = store_.database().Query("SELECT version, object FROM outputs"); row.Next();) {
    const Output output{.version = row.Text(0), .object = row.Text(1)};
    if (output.IsInCluster()) job.tables.push_back(ClusterTable::Of(output).name);
    if (const auto copy = store_.Recall(CopyKey(output, identity))) job.tables.push_back(*copy);
  }
  return Call(std::move(job), connection).size();
}

void Clusters::SweepIfAsked(const std::vector<std::optional<Result>>& results) try {
  if (!StatFile(SweepFile(store_.project_folder()))) return;
  for (const std::string& connection : Used(results)) Sweep(connection);
  RemoveTree(SweepFile(store_.project_folder()));
} catch (const Error& error) {
  if (error.kind() == Error::Kind::kInterrupted) throw;  // Otherwise the next run tries again.
}

}  // namespace weir
