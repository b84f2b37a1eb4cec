#pragma once

#include <optional>
#include <string>
#include <vector>

#include "protocol/jobs.h"
#include "sql/dialect.h"

namespace weir::team {

// A datasource's file, and the name that a query has for it.
struct EngineTable {
  std::string name;
  std::string path;
};

// What runs a script on the datasources in place of DuckDB: a program, in a worker's sandbox, or
// BigQuery, which has no `job`.
struct ScriptEngine {
  const char* name;
  const char* label;
  sql::Dialect dialect;  // Whose lexer and query boundary fit it.
  // Its one task has yet to be given a path to store the rows at.
  protocol::NodeJob (*job)(const std::string& program, const std::string& query,
                           const std::vector<EngineTable>& tables, std::optional<uint64_t> rows);
  bool reads_proc = false;
};

// Null for DuckDB, and for an unknown name.
const ScriptEngine* FindEngine(const std::string& name);

// The catalog and completion know DuckDB's quotes. Only BigQuery does not take those.

// A name, or several with dots between, that is spelt for DuckDB.
std::string SpeltFor(const std::string& engine, const std::string& name);
// The engine's script with DuckDB's quotes, and everything in its place.
std::string WithDuckDbQuotes(const std::string& engine, const std::string& script);

}  // namespace weir::team
