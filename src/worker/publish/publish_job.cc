#include <fmt/core.h>
#include <sys/resource.h>

#include <algorithm>
#include <map>

#include "base/files.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "sql/tokens.h"
#include "worker/formats/published_file.h"
#include "worker/jobs.h"
#include "worker/publish/eraser.h"
#include "worker/publish/row_removal.h"
#include "worker/publish/storage_info.h"
#include "worker/relations.h"

namespace weir::worker {
namespace {

std::string NameIn(const std::string& file, const protocol::TableToPublish& table) {
  return file + R"(."main".)" + lang::QuoteName(table.name);
}

void DropWhatIsNotKept(Connection& connection, const std::string& file,
                       const std::vector<protocol::TableToPublish>& tables) {
  connection.Execute("DROP SCHEMA IF EXISTS " + file + "._weir CASCADE");
  for (const std::string& name : TablesOf(connection, file)) {
    const auto keeps_it = [&](const protocol::TableToPublish& table) {
      return table.is_kept && NameIn(file, table) == name;
    };
    if (std::ranges::none_of(tables, keeps_it)) connection.Execute("DROP TABLE " + name);
  }
}

// Gives the table and its columns these comments, and takes away any other that a copy has.
void WriteComments(Connection& connection, const std::string& file,
                   const protocol::TableToPublish& table) {
  std::map<std::string, std::string> changes;
  for (const auto& [column, text] : table.comments) changes[column] = text;
  const std::string commented = fmt::format(
      "SELECT name, comment FROM (SELECT database_name, table_name, '' AS name, comment FROM "
      "duckdb_tables() UNION ALL SELECT database_name, table_name, column_name, comment FROM "
      "duckdb_columns()) WHERE comment <> '' AND table_name = {} AND database_name = {}",
      lang::QuoteText(table.name), lang::QuoteText(sql::Lex(file).at(0).Name()));
  for (const Row& row : table.is_kept ? connection.Fetch(commented) : std::vector<Row>()) {
    const std::string name = row[0].value_or("");
    if (changes[name] == row[1]) changes.erase(name);
  }
  for (const auto& [column, text] : changes) {
    connection.Execute(fmt::format("COMMENT ON {} {}{} IS {}", column.empty() ? "TABLE" : "COLUMN",
                                   NameIn(file, table),
                                   column.empty() ? "" : "." + lang::QuoteName(column),
                                   text.empty() ? "NULL" : lang::QuoteText(text)));
  }
}

// A publisher's new buffers are zeros. At its memory limit, though, DuckDB uses old ones again, and
// so leaves copies of some rows in the blocks of others. Not all of a buffer is resident.
bool MayHaveReusedBuffers(Connection& connection) {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  const uint64_t peak = static_cast<uint64_t>(usage.ru_maxrss) * 1024;
  return 2 * peak > std::stoull(connection.FetchValue(
                        "SELECT parse_formatted_bytes(current_setting('memory_limit'))::VARCHAR"));
}

}  // namespace

protocol::Published RunPublishJob(Connection& connection, const protocol::PublishJob& job) {
  Relations relations(connection, job.relations);
  for (const protocol::TableToPublish& table : job.tables) {
    if (table.is_kept) continue;
    CheckPublishable(table.name,
                     protocol::StoredColumns(job.relations.at(table.added.value()).schema),
                     job.storage_version);
  }
  RemoveTree(job.path + ".wal");
  const std::string file = OpenForPublishing(connection, job.path, job.storage_version);
  std::optional<Eraser> eraser;
  if (job.erases) eraser.emplace(connection, job.path);

  protocol::Published published;
  // One transaction has one write to wait for.
  connection.Execute("BEGIN");
  DropWhatIsNotKept(connection, file, job.tables);
  for (const protocol::TableToPublish& table : job.tables) {
    const std::string name = NameIn(file, table);
    std::vector<protocol::RowRange>& order = published.kept_rows.emplace_back();
    if (!table.removed.empty()) order = RemoveRows(connection, name, table.removed);
    if (table.added) {
      connection.Execute(relations.Query(*table.added)
                             .Within(table.is_kept ? "INSERT INTO " + name + " FROM "
                                                   : "CREATE TABLE " + name + " AS FROM "));
    }
    if (table.is_kept && connection.Count(name) != table.rows) {
      throw JobError("the published table '" + table.name + "' is not as Weir left it",
                     "write the file anew with 'weir run --force'");
    }
  }
  WriteManifest(connection, job.path, {.environment = job.environment, .flow = job.flow});
  connection.Execute("COMMIT");
  // DuckDB does not alter a table in the transaction that has changed its rows.
  connection.Execute("BEGIN");
  for (const protocol::TableToPublish& table : job.tables) WriteComments(connection, file, table);
  connection.Execute("COMMIT");

  if (eraser) {
    published.is_erased = eraser->CloseAndErase() && !MayHaveReusedBuffers(connection);
  } else {
    connection.CloseSharedFile(job.path);
  }
  return published;
}

}  // namespace weir::worker
