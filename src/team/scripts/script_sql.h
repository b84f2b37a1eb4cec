#pragma once

#include <optional>
#include <string>
#include <vector>

#include "commands/ad_hoc_query.h"
#include "sql/tokens.h"
#include "team/caller.h"
#include "team/scripts/script_records.h"

// What can be told from a script's SQL, without the right to what it reads.

namespace weir::team {

// Parses it for DuckDB, on a worker that can read nothing.
void ParseInto(std::optional<commands::AdHocQuery>& query, const Caller& caller,
               const std::string& text);
// The tokens of the name that starts there.
std::vector<sql::Token> NameAt(const Location& where, size_t parts);
DatasourceName DatasourceNameOf(const commands::AdHocQuery& query, const sql::TableRead& read);

// Allows only the table functions that read nothing.
void JudgeFunctions(const commands::AdHocQuery& query, Problems& problems);
// None for SQL that does not parse, or runs on a connection.
std::vector<DatasourceName> TablesNamedBy(const Caller& caller, const ScriptSql& sql);

// With the engine that applies. Refuses one that this server does not have, and too long a text.
ScriptSql Checked(const Team& team, ScriptSql sql);
std::vector<std::string> EnginesOf(const Team& team);

}  // namespace weir::team
