#pragma once

#include <string>
#include <vector>

#include "graph/host_policy.h"
#include "team/scripts/engine_query_guard.h"

namespace weir::team {

// The connection in the file that `--engine bigquery=` names. Its dataset is the one to work in.
sql::Endpoint ReadBigQueryEngine(const std::string& path);

// Refuses the functions of a dataset, which may read its tables.
void JudgeBigQueryCalls(const SourceFile& source);

struct BigQueryScript {
  std::vector<protocol::WriteTableJob>
      uploads;             // One for each datasource, to a table with a random name.
  sql::Endpoint endpoint;  // On which the query reads those alone, and drops them.
  std::string query;
};

// `tables` has the rows for each of the query's names.
BigQueryScript BindForBigQuery(const sql::Endpoint& endpoint, const std::string& text,
                               const EngineQuery& query,
                               const std::vector<graph::StoredTable>& tables);

}  // namespace weir::team
