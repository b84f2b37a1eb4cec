#include "team/datasources/confined_table.h"

#include <fmt/core.h>

#include "base/text.h"
#include "commands/last_results.h"
#include "editor/browsing.h"
#include "lang/literal.h"
#include "team/datasources/datasource_records.h"
#include "team/records/temporary_folder.h"
#include "team/scripts/script_sql.h"

namespace weir::team {
namespace {

protocol::Relation WithoutRows(const std::string& schema) {
  std::vector<std::string> columns;
  for (const auto& [name, type] : DatasourceRecord{.schema = schema}.Columns())
    columns.push_back(fmt::format("CAST(NULL AS {}) AS {}", type, lang::QuoteName(name)));
  return {.sql = fmt::format("SELECT {} LIMIT 0", columns.empty() ? "NULL" : Join(columns, ", "))};
}

}  // namespace

ConfinedTable::ConfinedTable(const Caller& caller, const std::string& path,
                             const std::string& schema)
    : folder_(NewWorkFolder(caller.team.data_folder)),
      stored_(path.empty() ? WithoutRows(schema) : protocol::Relation{path, schema}),
      worker_(AuthorizedQuery(caller, std::vector{stored_}, *folder_).settings()),
      pool_(caller.team.pool.get()) {
  for (auto& [name, type] : DatasourceRecord{.schema = schema}.Columns())
    columns_.push_back({std::move(name), std::move(type)});
}

Rows ConfinedTable::Ask(const std::string& sql) {
  return commands::FetchRows(worker_,
                             {.relations = {stored_, {.sql = sql, .tables = {{"data", 0}}}},
                              .longest = protocol::kShownCharacters});
}

Rows ConfinedTable::AskGuarded(const std::string& sql) {
  const commands::AdHocQuery query({"", sql}, pool_, [&]() -> exec::Worker& { return worker_; });
  Problems problems;
  JudgeFunctions(query, problems);
  for (const sql::TableRead& read : query.facts().tables) {
    if (read.name.size() != 1 || !SameWord(read.name[0], "data"))
      problems.AddError("unknown-table", {}, "a rule reads only the table data");
  }
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
  return Ask(query.sql().text());
}

bool ConfinedTable::IsConstant(const std::string& sql) {
  const commands::AdHocQuery query({"", sql}, pool_, [&]() -> exec::Worker& { return worker_; });
  return query.facts().tables.empty() && query.facts().volatility.empty();
}

}  // namespace weir::team
