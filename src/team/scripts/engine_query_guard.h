#pragma once

#include <string>
#include <vector>

#include "base/diagnostic.h"
#include "team/scripts/script_engines.h"
#include "team/scripts/script_records.h"

// What a script for another engine than DuckDB reads, going by its lexemes. The barrier for what
// these miss is the sandbox, or on BigQuery the tables that a dry run lists.

namespace weir::team {

struct NamedDatasource {
  DatasourceName name;
  size_t offset = 0;
  size_t length = 0;
};

struct EngineQuery {
  size_t begin = 0;  // Without the semicolons and comments around it.
  size_t end = 0;
  std::vector<NamedDatasource> names;  // In order.
};

// Refuses all but one query that reads only tables.
EngineQuery GuardEngineQuery(const ScriptEngine& engine, const SourceFile& source);

}  // namespace weir::team
