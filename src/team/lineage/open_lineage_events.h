#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "sql/endpoint.h"
#include "team/records/item_records.h"
#include "team/runs/run_records.h"
#include "team/server_state.h"

// Tells of runs as the events of OpenLineage 2-0-2.

namespace weir::team {

struct Dataset {
  std::string space;  // Empty for the server's own.
  std::string name;
  std::vector<std::pair<std::string, std::string>> columns;
  std::optional<int64_t> rows;
};

struct ColumnTrace;

// What a run reads and writes.
struct RunTrace {
  std::string job;
  std::string sql;
  std::vector<Dataset> inputs;
  std::vector<Dataset> outputs;
  std::shared_ptr<const ColumnTrace> columns;  // Null when they cannot be traced.
};

// As in "Sales/Revenue (SQL script)".
std::string JobOf(SqliteDatabase& records, const Item& item);
// A datasource, or a table that a flow or an extract publishes.
Dataset DatasetOf(SqliteDatabase& records, const Item& item, const std::string& table = {});
// `name` is as a query has it, with or without a schema.
Dataset DatasetOf(const sql::Endpoint& endpoint, std::vector<std::string> name);
std::vector<Dataset> DatasetsOfQuery(const sql::Endpoint& endpoint, const std::string& sql);

// The run's start or, once it has ended, its end. It waits for nothing.
void SendOpenLineageEvent(Team& team, const ItemRun& run, const RunTrace& trace);

}  // namespace weir::team
