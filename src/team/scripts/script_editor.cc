#include "team/scripts/script_editor.h"

#include <fmt/core.h>

#include <set>

#include "base/bytes.h"
#include "base/text.h"
#include "commands/code_help.h"
#include "editor/browsing.h"
#include "sql/lexemes.h"
#include "team/connections/shared_connections.h"
#include "team/datasources/datasource_names.h"
#include "team/datasources/datasource_records.h"
#include "team/error_text.h"
#include "team/runs/queue_slot.h"
#include "team/scripts/script_sql.h"

namespace weir::team {
namespace {

std::optional<Item> ScriptOf(const Caller& caller, const SqlRequest& request) {
  if (request.script.empty()) return std::nullopt;
  return AuthorizedSession(caller).Require(request.script, ItemKind::kScript, Level::kView);
}

// A run that names no script has nothing to replace.
std::string KeyOf(const Caller& caller, const SqlRequest& request) {
  if (request.script.empty() && request.draft.empty()) return NewId();
  return caller.user.id +
         (request.script.empty() ? " draft " + request.draft : " script " + request.script);
}

// Before anything is read, and also when it is refused.
std::unique_ptr<AuthorizedQuery> Audited(const Caller& caller, const char* event,
                                         const std::optional<Item>& script, const ScriptSql& sql,
                                         const std::string& folder, Details details = {}) {
  std::unique_ptr<AuthorizedQuery> query;
  const auto audit = [&] {
    details.merge(DetailsOf(sql, query.get()));
    AuthorizedSession(caller).Audit(event, script ? &*script : nullptr, details);
  };
  try {
    query = std::make_unique<AuthorizedQuery>(caller, sql, folder);
  } catch (const Error& error) {
    details["refused"] = ErrorInOneLine(error);
    audit();
    throw;
  }
  audit();
  return query;
}

// In lower case, with and without their quotes.
std::set<std::string> WordsOf(sql::Dialect dialect, const std::string& text) {
  std::set<std::string> words;
  for (const sql::Lexeme& lexeme : sql::Lex(dialect, text)) {
    words.insert(Lower(lexeme.text));
    if (lexeme.text.size() > 2 &&
        std::string_view("\"`[").find(lexeme.text[0]) != std::string_view::npos)
      words.insert(Lower(lexeme.text.substr(1, lexeme.text.size() - 2)));
  }
  return words;
}

// A database is asked again after five minutes, and a failure is remembered as nothing.
std::vector<SqlName> Browsed(const Caller& caller, const Item& connection,
                             const std::vector<std::string>& path) {
  const std::string key = fmt::format("catalog {} {} {} {}", connection.id, connection.updated,
                                      caller.team.now() / 300'000, ToBytes(path));
  if (std::optional<std::string> known = caller.team.pool->Recall(key))
    return FromBytes<std::vector<SqlName>>(std::move(*known));
  std::vector<SqlName> names;
  try {
    names = BrowseSharedConnection(caller, connection.id, path);
  } catch (const Error& error) {
    if (error.kind() != Error::Kind::kFailed) throw;
  }
  caller.team.pool->Remember(key, ToBytes(names));
  return names;
}

ide::NodeContext ContextOfDatabase(const Caller& caller, const ScriptSql& sql) {
  constexpr size_t kMostUnnamedSchemas = 8;
  const auto [connection, entry] = RequireDatabase(AuthorizedSession(caller), sql.connection);
  const std::set<std::string> words = WordsOf(entry.endpoint.value().dialect, sql.text);
  ide::NodeContext context;
  size_t schemas = 0;
  for (const SqlName& schema : Browsed(caller, connection, {})) {
    if (++schemas > kMostUnnamedSchemas && !words.contains(Lower(schema.name))) continue;
    for (const SqlName& table : Browsed(caller, connection, {schema.name})) {
      const size_t own = table.sql.starts_with(schema.sql + ".") ? schema.sql.size() + 1 : 0;
      ide::CatalogTable& listed = context.catalog.emplace_back(
          ide::CatalogTable{schema.name, table.name, table.sql, table.sql.substr(own)});
      if (!words.contains(Lower(table.name))) continue;
      for (const SqlName& column : Browsed(caller, connection, {schema.name, table.name}))
        listed.columns.push_back({column.name, column.type, column.sql});
    }
  }
  return context;
}

}  // namespace

SqlResult RunSql(const Caller& caller, const SqlRequest& request) {
  constexpr size_t kShown = 200;
  const ScriptSql sql = Checked(caller.team, request.sql);
  const std::optional<Item> script = ScriptOf(caller, request);
  const StoppableWork::Entry stoppable(caller.team.stoppable_work, KeyOf(caller, request));
  try {
    return WithQueueSlot(caller.team.queries, caller, [&] {
      const Stopwatch stopwatch;
      const auto query = Audited(caller, "script.run", script, sql, caller.user.id + "-scripts");
      SqlResult result{query->First(kShown + 1)};
      result.has_more = result.rows.rows.size() > kShown;
      result.rows.rows.resize(std::min(result.rows.rows.size(), kShown));

      result.milliseconds = stopwatch.Milliseconds();
      result.engine = sql.engine;
      result.connection = query->connection().value_or(Item()).name;
      result.read = query->datasources();
      result.notes = query->notes();
      return result;
    });
  } catch (const Error&) {
    if (!stoppable.was_stopped()) throw;
    throw Error(Error::Kind::kFailed, {Diagnose("stopped", {}, "the run was stopped")});
  }
}

void StopSql(const Caller& caller, const SqlRequest& request) {
  caller.team.stoppable_work.Stop(KeyOf(caller, request));
}

ExportedFile ExportSql(const Caller& caller, const SqlRequest& request, const std::string& format,
                       const std::string& name) {
  const ScriptSql sql = Checked(caller.team, request.sql);
  const std::optional<Item> script = ScriptOf(caller, request);
  ExportedFile file = NewExport(caller, script ? script->name : CheckedName(name), format);
  WithQueueSlot(caller.team.questions, caller, [&] {
    Audited(caller, "script.export", script, sql, *file.folder, {{"format", format}});
  });
  StartExport(caller, file, [sql](const Caller& reader, const std::string& folder) {
    return std::make_unique<AuthorizedQuery>(reader, sql, folder);
  });
  return file;
}

ide::NodeContext ContextOfScript(const Caller& caller, const ScriptSql& sql) {
  if (!Checked(caller.team, sql).connection.empty()) return ContextOfDatabase(caller, sql);
  const ide::Vocabulary& vocabulary = commands::VocabularyOf(*caller.team.pool);
  const std::set<std::string> words = WordsOf(sql::Dialect::kDuckDb, sql.text);
  const AuthorizedSession session(caller);
  ide::NodeContext context;
  for (const auto& [item, written, own] : ListCatalog(session, vocabulary)) {
    ide::CatalogTable& listed = context.catalog.emplace_back(ide::CatalogTable{
        session.access().folders().at(item.folder).name, item.name, written, own});
    if (!words.contains(Lower(item.name))) continue;
    for (const auto& [column, type] :
         FindDatasource(session.records(), item.id).value_or(DatasourceRecord()).Columns())
      listed.columns.push_back({column, type, NameInScript(column, vocabulary)});
  }
  return context;
}

}  // namespace weir::team
