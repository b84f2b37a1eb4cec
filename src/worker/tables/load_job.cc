#include <fmt/core.h>

#include "base/clock.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/exact/kept_types.h"
#include "worker/jobs.h"
#include "worker/tables/catalog.h"
#include "worker/tables/incremental_load.h"
#include "worker/tables/increments.h"
#include "worker/tables/sent_filter.h"
#include "worker/tables/snapshots.h"
#include "worker/tables/source_reader.h"

namespace weir::worker {
namespace {

struct TableQuery {
  std::string sql;
  std::vector<std::string> unread;
  std::vector<SourceColumn> columns;
};

TableQuery QueryTable(Driver& driver, const protocol::LoadJob& job) {
  protocol::TableAddress address = job.from;
  const std::vector<SourceColumn> columns = DescribeTable(driver, address);
  TableQuery query{.columns = columns};
  std::vector<std::string> names;
  for (const SourceColumn& column : columns) {
    if (Contains(job.columns, Lower(column.name)) == job.all_but) {
      query.unread.push_back(column.name);
    } else {
      names.push_back(sql::QuoteName(driver.dialect(), column.name));
    }
  }
  query.sql = fmt::format("SELECT {} FROM {}", names.empty() ? "1 AS weir_row" : Join(names, ", "),
                          sql::QuoteTable(driver.dialect(), address.schema, address.table));
  return query;
}

// So that EXCLUDE and DuckDB's suggestions still know the columns that were not fetched.
void StandIn(SourceReader& reader, const std::vector<std::string>& unread) {
  std::string columns = "*";
  for (const std::string& name : unread) {
    columns +=
        fmt::format(", error({}) AS {}", lang::QuoteText("column '" + name + "' was not fetched"),
                    lang::QuoteName(name));
  }
  reader.connection().Define(
      fmt::format("ALTER TABLE {0} RENAME TO {1}; CREATE VIEW {0} AS SELECT {2} FROM {1}",
                  reader.target().table(), lang::QuoteName(reader.job().table + " rows"), columns));
}

protocol::Transferred LoadWhole(SourceReader& reader, const std::string& query) {
  FetchedRows fetched = reader.ReadAll(query);
  return {{reader.job().table, fetched.rows, std::move(fetched.columns)}, std::move(fetched.notes)};
}

// Where the query and the source's own type are as they were, a new type is the doing of a value.
void CheckTableTypesKept(SourceReader& reader, const protocol::LoadedTable& now) {
  const protocol::LoadJob& job = reader.job();
  if (!job.continues || job.increment.accepts_drift) return;
  std::vector<Column> before;
  std::vector<Column> columns;
  for (const protocol::LoadedColumn& column : now.columns) {
    columns.push_back({column.name, column.type});
    for (const protocol::LoadedColumn& old : job.before.value().columns) {
      if (old.name == column.name && old.source_type == column.source_type)
        before.push_back({old.name, old.type});
    }
  }
  CheckTypesKept(
      reader.connection(), "FROM " + reader.target().Rows(), columns, before,
      "correct the value in the source; if the column is text from now on, " + AdviseDrift(job));
}

}  // namespace

protocol::Transferred RunLoadJob(Connection& connection, const protocol::LoadJob& job) {
  SnapshotSession session(connection, job);
  const Stopwatch stopwatch;
  SourceReader reader(connection, session.driver_thread(), job);
  TableQuery query =
      job.query.empty()
          ? session.driver_thread().Ask([job](Driver& driver) { return QueryTable(driver, job); })
          : TableQuery{job.query};
  const std::string condition =
      ConditionToSend(job.filter, query.columns, job.endpoint.dialect, connection);
  if (!condition.empty()) query.sql += " WHERE " + condition;
  protocol::Transferred result = job.increment.cursor.empty()
                                     ? LoadWhole(reader, query.sql)
                                     : LoadIncrementally(reader, query.sql);
  if (!condition.empty()) {
    result.messages.push_back({MessageLevel::kInfo, fmt::format("fetched only the {} where {}",
                                                                Counted(result.table.rows, "row"),
                                                                Head(condition, 300))});
  }
  CheckTableTypesKept(reader, result.table);
  reader.DropScratchTables();
  reader.target().Describe(result);
  if (!query.unread.empty()) StandIn(reader, query.unread);
  if (job.closes_file) connection.CloseSharedFile(job.path);
  result.moment = session.moment();
  result.milliseconds = stopwatch.Milliseconds();
  return result;
}

}  // namespace weir::worker
