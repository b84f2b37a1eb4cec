#include "team/datasources/authorized_query.h"

#include <fmt/core.h>

#include "base/text.h"
#include "exec/attempt.h"
#include "exec/interpreters.h"
#include "lang/literal.h"
#include "sql/boundary/boundary.h"
#include "team/auth/worker_sandbox.h"
#include "team/connections/shared_connections.h"
#include "team/datasources/datasource_names.h"
#include "team/lineage/open_lineage_columns.h"
#include "team/scripts/bigquery_engine.h"
#include "team/scripts/engine_query_guard.h"
#include "team/scripts/script_sql.h"

namespace weir::team {
namespace {

// DuckDB has a database or a schema of each of these names.
constexpr std::string_view kEnginesNames = "main memory temp system information_schema pg_catalog";

void ThrowIfAny(const Problems& problems) {
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
}

void AddUnresolved(const Error& error, const Location& where, Problems& problems) {
  const Diagnostic& cause = error.diagnostics().at(0);
  problems.AddError(cause.code == kNotFound ? "unknown-datasource" : cause.code, where,
                    cause.message, cause.hint);
}

}  // namespace

AuthorizedQuery::AuthorizedQuery(const Caller& caller, const ScriptSql& sql,
                                 const std::string& folder)
    : caller_(caller), settings_(SandboxedReader(caller.team, folder)) {
  if (!sql.connection.empty()) {
    UseDatabase(sql.connection);
    JudgeForDatabase(sql.text);
    return;
  }
  engine_ = FindEngine(Checked(caller.team, sql).engine);
  if (engine_ != nullptr) {
    engine_->job == nullptr ? ResolveForBigQuery(sql) : ResolveForEngine(sql);
    return;
  }
  ParseInto(query_, caller, sql.text);
  ResolveTables(query_.value());
}

AuthorizedQuery::AuthorizedQuery(const Caller& caller, const std::string& connection,
                                 const protocol::TableAddress& table, const std::string& folder)
    : caller_(caller), settings_(SandboxedReader(caller.team, folder)) {
  UseDatabase(connection);
  load_.value().from = table;
}

AuthorizedQuery::AuthorizedQuery(const Caller& caller, std::vector<protocol::Relation> relations,
                                 const std::string& folder, std::shared_ptr<void> lease)
    : caller_(caller),
      settings_(SandboxedReader(caller.team, folder)),
      relations_(std::move(relations)),
      leases_{std::move(lease)} {
  for (const protocol::Relation& relation : relations_) {
    std::vector<std::string>& readable = settings_.confinement.value().readable;
    if (!relation.path.empty()) readable.push_back(relation.path);
    for (const protocol::StoredPart& part : relation.parts) readable.push_back(part.path);
  }
}

graph::StoredTable AuthorizedQuery::Use(const AuthorizedSession& session, const Item& datasource) {
  graph::StoredTable table = OpenRows(session, datasource).table;
  std::vector<std::string>& readable = settings_.confinement.value().readable;
  readable.push_back(table.path);
  std::ranges::sort(readable);  // So that the pool's worker is found again.
  leases_.push_back(table.lease);
  if (std::ranges::count(datasources_, datasource.id, &Item::id) == 0)
    datasources_.push_back(datasource);
  std::ranges::sort(datasources_, {}, &Item::name);
  return table;
}

// Its tables have no folders, and their names have a case, so each spelling is a table of its own.
void AuthorizedQuery::ResolveForEngine(const ScriptSql& sql) {
  const SourceFile source{"", sql.text};
  const EngineQuery query = GuardEngineQuery(*engine_, source);
  const AuthorizedSession session(caller_);
  Problems problems;
  std::map<std::string, std::string> bound;
  size_t copied = query.begin;
  for (const auto& [name, offset, length] : query.names) {
    try {
      const Item item = ResolveDatasource(session, name);
      std::string table = name.name;
      while (bound.contains(table) && bound[table] != item.id) table += "_";
      if (bound.emplace(table, item.id).second)
        engine_tables_.push_back({table, Use(session, item).path});
      engine_query_ +=
          sql.text.substr(copied, offset - copied) + sql::QuoteName(engine_->dialect, table);
      copied = offset + length;
    } catch (const Error& error) {
      AddUnresolved(error, {&source, offset, length}, problems);
    }
  }
  ThrowIfAny(problems);
  engine_query_ += sql.text.substr(copied, query.end - copied);
  protocol::Confinement& confinement = settings_.confinement.value();
  confinement.programs = exec::InstallationOf(caller_.team.engines.at(engine_->name));
  // It reads its own memory map. Landlock keeps other processes' memory and variables closed.
  if (engine_->reads_proc) confinement.readable.emplace_back("/proc");
}

void AuthorizedQuery::ResolveForBigQuery(const ScriptSql& sql) {
  const SourceFile source{"", sql.text};
  const EngineQuery query = GuardEngineQuery(*engine_, source);
  const AuthorizedSession session(caller_);
  Problems problems;
  std::vector<graph::StoredTable> tables;
  for (const auto& [name, offset, length] : query.names) {
    try {
      tables.push_back(Use(session, ResolveDatasource(session, name, engine_->dialect)));
    } catch (const Error& error) {
      AddUnresolved(error, {&source, offset, length}, problems);
    }
  }
  ThrowIfAny(problems);
  BigQueryScript script = BindForBigQuery(
      ReadBigQueryEngine(caller_.team.engines.at(engine_->name)), sql.text, query, tables);
  UseEndpoint(script.endpoint, 0);
  load_.value().query = std::move(script.query);
  uploads_ = std::move(script.uploads);
}

void AuthorizedQuery::Compute(exec::Worker& worker, std::optional<uint64_t> rows) {
  if (engine_ == nullptr || load_) return;
  protocol::NodeJob job =
      engine_->job(caller_.team.engines.at(engine_->name), engine_query_, engine_tables_, rows);
  const std::string path = job.tasks.at(0).path = NewTemporaryPath(settings_.temporary);
  leases_.emplace_back(nullptr, [path](void*) { std::remove(path.c_str()); });
  const protocol::Reply reply = worker.Call(std::move(job));
  if (const protocol::Failure* failure = exec::FindFailure(reply))
    throw Error::Failed(fmt::format("{}: {}", engine_->label, failure->message), failure->hint);
  const protocol::TaskResult& stored = std::get<protocol::NodeResult>(reply.body).tasks.at(0);
  for (const Message& message : stored.messages) notes_.push_back(message.text);
  relations_ = {{path, stored.schema}};
}

void AuthorizedQuery::ResolveTables(const commands::AdHocQuery& query) {
  const AuthorizedSession session(caller_);
  Problems problems;
  JudgeFunctions(query, problems);
  std::map<std::pair<std::string, std::string>, std::string> bound;
  std::map<size_t, std::pair<size_t, std::string>> renamed;  // By offset: the length, and the name.
  for (const sql::TableRead& read : query.facts().tables) {
    const Location where = query.Locate(read.offset);
    const DatasourceName name = DatasourceNameOf(query, read);
    try {
      const Item item = ResolveDatasource(session, name);
      std::string schema = name.folder.value_or("");
      if (IsOneOf(schema, kEnginesNames))
        renamed[where.offset] = {NameAt(where, 1).at(0).text.size(), schema += " (folder)"};
      const auto [entry, is_new] = bound.try_emplace({Lower(schema), Lower(name.name)}, item.id);
      if (entry->second != item.id)
        throw Error::Refused("two names differ only in case", "write each one's folder in front");
      if (!is_new) continue;
      const graph::StoredTable table = Use(session, item);
      viewed_.push_back(item);
      views_.push_back({schema, name.name, static_cast<uint32_t>(relations_.size())});
      relations_.push_back({table.path, table.schema});
    } catch (const Error& error) {
      AddUnresolved(error, where, problems);
    }
  }
  ThrowIfAny(problems);

  Location rest = query.range();
  for (const auto& [offset, change] : renamed) {
    sql_.Copy({rest.file, rest.offset, offset - rest.offset});
    sql_.Write(lang::QuoteName(change.second), {rest.file, offset, change.first});
    rest = {rest.file, offset + change.first, rest.offset + rest.length - offset - change.first};
  }
  sql_.Copy(rest);
  relations_.push_back({.sql = sql_.text(), .dynamic_pivot = query.has_dynamic_pivot()});
}

std::vector<std::string> AuthorizedQuery::Sources() const {
  std::vector<std::string> ids;
  for (const Item& item : datasources_) ids.push_back(item.id);
  if (connection_) ids.push_back(connection_->id);
  return ids;
}

std::vector<Dataset> AuthorizedQuery::Inputs() const {
  if (load_ && load_->query.empty())
    return {DatasetOf(load_->endpoint, {load_->from.schema, load_->from.table})};
  if (load_ && connection_) return DatasetsOfQuery(load_->endpoint, load_->query);
  const std::shared_ptr<SqliteDatabase> records = caller_.team.data_folder.Connect();
  std::vector<Dataset> inputs;
  inputs.reserve(datasources_.size());
  for (const Item& item : datasources_) inputs.push_back(DatasetOf(*records, item));
  return inputs;
}

std::shared_ptr<const ColumnTrace> AuthorizedQuery::Columns() const {
  if (load_ && load_->query.empty()) return TraceOfQuery("FROM t", {{"t", Inputs().at(0)}});
  const std::shared_ptr<SqliteDatabase> records = caller_.team.data_folder.Connect();
  std::vector<std::pair<std::string, Dataset>> tables;
  for (size_t i = 0; i < views_.size(); ++i) {
    const protocol::View& view = views_[i];
    tables.emplace_back(view.schema.empty() ? view.name : view.schema + "." + view.name,
                        DatasetOf(*records, viewed_.at(i)));
  }
  return TraceOfQuery(sql_.text(), tables);
}

void AuthorizedQuery::UseDatabase(const std::string& id) {
  const auto [item, entry] = RequireDatabase(AuthorizedSession(caller_), id);
  connection_ = item;
  UseEndpoint(entry.endpoint.value(), entry.timeout_secs);
}

void AuthorizedQuery::UseEndpoint(const sql::Endpoint& endpoint, int64_t timeout_secs) {
  load_ = protocol::LoadJob{.endpoint = endpoint,
                            .timeout_secs = timeout_secs,
                            .path = settings_.scratch + "/rows.duckdb",
                            .storage_version = "latest",
                            .table = "rows"};
  relations_ = {{.path = load_->path, .table = load_->table}};
}

void AuthorizedQuery::JudgeForDatabase(const std::string& text) {
  protocol::LoadJob& load = load_.value();
  const SourceFile source{"", text};
  const sql::Verdict verdict = sql::JudgeQuery(load.endpoint.dialect, text, load.endpoint.database);
  Problems problems;
  if (const std::optional<sql::Refusal>& refusal = verdict.refusal) {
    problems.AddError("query-boundary", {&source, refusal->offset, refusal->length},
                      refusal->message, refusal->hint);
  } else if (load.endpoint.dialect == sql::Dialect::kDuckDb) {
    ParseInto(query_, caller_, text);
    for (const sql::Mention& breach : plan::BreachesOfDuckDbQuery(query_.value().facts()))
      problems.AddError("query-boundary", query_.value().Locate(breach.offset), breach.text);
  }
  ThrowIfAny(problems);
  load.query = text.substr(verdict.begin, verdict.end - verdict.begin);
}

void AuthorizedQuery::Load(exec::Worker& worker, std::optional<uint64_t> rows, int64_t seconds) {
  if (!load_) return;
  load_->enough_rows = rows;
  if (load_->timeout_secs == 0 || load_->timeout_secs > seconds) load_->timeout_secs = seconds;
  worker.Start();
  for (const protocol::WriteTableJob& upload : uploads_) {
    const protocol::Reply reply = worker.Call(upload);
    if (const protocol::Failure* failure = exec::FindFailure(reply))
      throw commands::QueryFailed(*failure, {});
  }
  const protocol::Reply reply = worker.Call(*load_);
  if (const protocol::Failure* failure = exec::FindFailure(reply))
    throw commands::QueryFailed(*failure, {});
  for (const Message& message : std::get<protocol::Transferred>(reply.body).messages)
    notes_.push_back(message.text);
}

Rows AuthorizedQuery::First(uint64_t rows) {
  const std::shared_ptr<exec::Worker> worker =
      load_ ? std::make_shared<exec::Worker>(settings_) : caller_.team.pool->Lease(settings_);
  Load(*worker, rows, caller_.team.settings.query_seconds);
  Compute(*worker, rows);
  Rows first;
  const protocol::Reply reply =
      worker->Call(protocol::QueryJob{.relations = relations_,
                                      .views = views_,
                                      .limit = rows,
                                      .longest = protocol::kShownCharacters},
                   [&](Rows batch) {
                     if (first.columns.empty()) first.columns = std::move(batch.columns);
                     std::ranges::move(batch.rows, std::back_inserter(first.rows));
                   });
  if (const protocol::Failure* failure = exec::FindFailure(reply))
    throw commands::QueryFailed(*failure, sql_);
  return first;
}

protocol::TaskResult AuthorizedQuery::Write(protocol::Task task, std::optional<uint64_t> most) {
  settings_.confinement.value().is_background = true;
  exec::Worker worker(settings_);
  Load(worker, most, caller_.team.settings.run_seconds);
  Compute(worker, most);
  protocol::NodeJob job{.relations = relations_, .views = views_};
  job.relations.back().limit = most;
  task.relation = static_cast<uint32_t>(job.relations.size() - 1);
  job.tasks = {std::move(task)};
  const protocol::Reply reply = worker.Call(std::move(job));
  if (const protocol::Failure* failure = exec::FindFailure(reply))
    throw commands::QueryFailed(*failure, sql_);
  const protocol::TaskResult& result = std::get<protocol::NodeResult>(reply.body).tasks.at(0);
  for (const Message& message : result.messages) notes_.push_back(message.text);
  return result;
}

Details DetailsOf(const ScriptSql& sql, const AuthorizedQuery* query) {
  Details details = {{"sql", sql.text}, {"engine", sql.engine}};
  if (query == nullptr) return details;
  std::vector<std::string> names;
  std::vector<std::string> ids;
  for (const Item& item : query->datasources()) {
    names.push_back(item.name);
    ids.push_back(item.id);
  }
  details["datasources"] = Join(names, ", ");
  details["datasource_ids"] = Join(ids, ", ");
  details["connection"] = query->connection().value_or(Item()).name;
  return details;
}

}  // namespace weir::team
