#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "commands/ad_hoc_query.h"
#include "team/auth/authorized_session.h"
#include "team/lineage/open_lineage_events.h"
#include "team/scripts/script_engines.h"
#include "team/scripts/script_records.h"

namespace weir::team {

// Rows that a user may read, and a confined worker that can reach those alone. The rights are
// checked when it is made; nothing is computed until it is asked.
class AuthorizedQuery {
 public:
  // A script's SQL. `folder` is where its worker may write.
  AuthorizedQuery(const Caller& caller, const ScriptSql& sql, const std::string& folder);
  AuthorizedQuery(const Caller& caller, const std::string& connection,
                  const protocol::TableAddress& table, const std::string& folder);
  // Files that the caller has judged. The rows are those of the last relation.
  AuthorizedQuery(const Caller& caller, std::vector<protocol::Relation> relations,
                  const std::string& folder, std::shared_ptr<void> lease = {});
  AuthorizedQuery(const AuthorizedQuery&) = delete;
  AuthorizedQuery& operator=(const AuthorizedQuery&) = delete;

  // On a worker of the pool, if it reads datasources.
  Rows First(uint64_t rows);
  // Has all rows, or the first `most`, written as the task says, to a path in the folder.
  protocol::TaskResult Write(protocol::Task task, std::optional<uint64_t> most = {});

  const std::vector<Item>& datasources() const { return datasources_; }
  const std::optional<Item>& connection() const { return connection_; }
  std::vector<std::string> Sources() const;  // The ids of both.
  std::vector<Dataset> Inputs() const;
  // Null unless it is DuckDB's query of datasources, or a whole table of a database.
  std::shared_ptr<const ColumnTrace> Columns() const;
  // What was decided or changed on the way.
  const std::vector<std::string>& notes() const { return notes_; }
  // Of its columns, by name, where its origin gives any.
  std::map<std::string, std::string>& descriptions() { return descriptions_; }
  // Of its worker.
  const protocol::Settings& settings() const { return settings_; }

 private:
  void ResolveTables(const commands::AdHocQuery& query);
  void ResolveForEngine(const ScriptSql& sql);
  void ResolveForBigQuery(const ScriptSql& sql);
  // Lets the worker read it.
  graph::StoredTable Use(const AuthorizedSession& session, const Item& datasource);
  void Compute(exec::Worker& worker, std::optional<uint64_t> rows);
  void JudgeForDatabase(const std::string& text);
  void UseDatabase(const std::string& id);
  void UseEndpoint(const sql::Endpoint& endpoint, int64_t timeout_secs);
  void Load(exec::Worker& worker, std::optional<uint64_t> rows, int64_t seconds);

  const Caller& caller_;
  protocol::Settings settings_;
  std::optional<commands::AdHocQuery> query_;
  sql::MappedSql sql_;
  std::vector<protocol::Relation> relations_;
  std::vector<protocol::View> views_;
  std::vector<Item> viewed_;  // What each view shows.
  std::vector<Item> datasources_;
  std::vector<std::shared_ptr<void>> leases_;
  std::optional<Item> connection_;
  std::vector<protocol::WriteTableJob> uploads_;  // What the load reads, on BigQuery as an engine.
  std::optional<protocol::LoadJob> load_;
  const ScriptEngine* engine_ = nullptr;
  std::string engine_query_;
  std::vector<EngineTable> engine_tables_;
  std::vector<std::string> notes_;
  std::map<std::string, std::string> descriptions_;
};

// For the audit log: the SQL, and what `query`, which may be null, reads.
Details DetailsOf(const ScriptSql& sql, const AuthorizedQuery* query);

}  // namespace weir::team
