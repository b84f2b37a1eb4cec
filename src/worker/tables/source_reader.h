#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "protocol/jobs.h"
#include "worker/duck/attachment.h"
#include "worker/tables/driver_thread.h"
#include "worker/tables/load_target.h"

namespace weir::worker {

// An unnamed column is called after its position. A repeated name gets the first free suffix.
std::vector<protocol::LoadedColumn> NameColumns(const std::vector<SourceColumn>& columns);

// The rows of one query of a database, in a table of DuckDB's.
struct FetchedRows {
  std::string table;
  uint64_t rows = 0;
  std::vector<protocol::LoadedColumn> columns;
  std::vector<Message> notes;  // On what the columns' types do not hold.
  std::set<size_t> unordered;  // Columns whose values no longer compare as the source's do.
};

// Reads a load's database into DuckDB. Every method throws JobError.
class SourceReader {
 public:
  SourceReader(Connection& connection, DriverThread& driver_thread, const protocol::LoadJob& job);

  // Replaces the job's table.
  FetchedRows ReadAll(const std::string& query);
  // Into a scratch table.
  FetchedRows ReadSince(const std::string& query, const Since& since);
  // The same for a query of some columns of the job's earlier table, without a limit on its rows.
  FetchedRows ReadColumns(const std::string& query,
                          const std::vector<protocol::LoadedColumn>& columns);
  // A name for a table that is dropped with DropScratchTables.
  std::string NewScratchTable();
  void DropScratchTables();

  LoadTarget& target() { return target_; }
  // In SQL: the rows that the last load left.
  std::string Earlier();

  Connection& connection() const { return connection_; }
  DriverThread& driver_thread() const { return driver_thread_; }
  const protocol::LoadJob& job() const { return job_; }

 private:
  struct Request {
    std::string query;
    std::optional<Since> since;
    std::string table;
    int64_t max_rows = -1;
    std::vector<protocol::LoadedColumn> names;  // In place of the query's own.
  };

  FetchedRows Read(const Request& request);
  std::string Create(const Request& request, const std::vector<SourceColumn>& columns,
                     FetchedRows& fetched);
  void SettleTypes(const RowSink& sink, const std::string& table, FetchedRows& fetched);
  std::string TypeBefore(const protocol::LoadedColumn& column, bool is_whole);

  Connection& connection_;
  DriverThread& driver_thread_;
  const protocol::LoadJob& job_;
  LoadTarget target_;
  std::optional<Attachment> earlier_;
  std::vector<std::string> scratch_tables_;
};

}  // namespace weir::worker
