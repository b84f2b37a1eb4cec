#include "team/scripts/script_sql.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/functions.h"
#include "team/auth/worker_sandbox.h"
#include "team/datasources/authorized_query.h"
#include "team/runs/queue_slot.h"
#include "team/scripts/engine_query_guard.h"

namespace weir::team {

std::vector<sql::Token> NameAt(const Location& where, size_t parts) {
  constexpr size_t kEnough = 4096;
  std::vector<sql::Token> tokens =
      sql::Lex(std::string_view(where.file->text).substr(where.offset, kEnough));
  tokens.resize(std::min(tokens.size(), 2 * parts - 1));
  return tokens;
}

DatasourceName DatasourceNameOf(const commands::AdHocQuery& query, const sql::TableRead& read) {
  const std::vector<sql::Token> tokens = NameAt(query.Locate(read.offset), read.name.size());
  DatasourceName name{
      .name = read.name.back(),
      .is_quoted = !tokens.empty() && tokens.back().kind == sql::Token::Kind::kQuotedName};
  if (read.name.size() > 1) name.folder = Join({read.name.begin(), read.name.end() - 1}, ".");
  return name;
}

void ParseInto(std::optional<commands::AdHocQuery>& query, const Caller& caller,
               const std::string& text) {
  std::shared_ptr<exec::Worker> parser;
  query.emplace(SourceFile{"", text}, caller.team.pool.get(), [&]() -> exec::Worker& {
    return *(parser = caller.team.pool->Lease(SandboxedReader(caller.team, "parser")));
  });
}

void JudgeFunctions(const commands::AdHocQuery& query, Problems& problems) {
  for (const sql::TableFunctionCall& call : query.facts().table_functions) {
    const sql::TableFunctionKind kind = sql::ClassifyTableFunction(call.name);
    if (kind == sql::TableFunctionKind::kGenerator || kind == sql::TableFunctionKind::kTableReader)
      continue;
    problems.AddError(
        "refused-function", query.Locate(call.offset),
        fmt::format("a script reads only datasources, so it cannot call {}()", call.name));
  }
  if (query.facts().has_side_effect)
    problems.AddError("refused-function", {},
                      "a script only reads, and this one " + query.facts().volatility);
}

std::vector<DatasourceName> TablesNamedBy(const Caller& caller, const ScriptSql& sql) {
  std::vector<DatasourceName> names;
  if (!Checked(caller.team, sql).connection.empty()) return names;
  try {
    if (const ScriptEngine* engine = FindEngine(sql.engine)) {
      for (NamedDatasource& named : GuardEngineQuery(*engine, {"", sql.text}).names)
        names.push_back(std::move(named.name));
      return names;
    }
    std::optional<commands::AdHocQuery> query;
    WithQueueSlot(caller.team.questions, caller, [&] { ParseInto(query, caller, sql.text); });
    for (const sql::TableRead& read : query.value().facts().tables)
      names.push_back(DatasourceNameOf(query.value(), read));
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kRefused || error.Is(kBusy)) throw;
  }
  return names;
}

std::vector<std::string> EnginesOf(const Team& team) {
  std::vector<std::string> engines = {"duckdb"};
  for (const auto& entry : team.engines) engines.push_back(entry.first);
  return engines;
}

ScriptSql Checked(const Team& team, ScriptSql sql) {
  const std::vector<std::string> engines = EnginesOf(team);
  constexpr size_t kLongest = size_t{1} << 20U;
  if (sql.text.size() > kLongest) throw Error::Refused("a script has at most 1 MB of SQL");
  if (!sql.connection.empty()) {
    sql.engine.clear();
  } else if (sql.engine.empty()) {
    sql.engine = engines[0];
  } else if (!Contains(engines, sql.engine)) {
    throw Error::Refused(fmt::format("this server has no engine '{}'", sql.engine),
                         Suggest(sql.engine, engines));
  }
  return sql;
}

}  // namespace weir::team
