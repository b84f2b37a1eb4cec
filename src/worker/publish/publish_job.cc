#include <sys/resource.h>

#include <algorithm>

#include "base/files.h"
#include "lang/literal.h"
#include "protocol/schema.h"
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

  if (eraser) {
    published.is_erased = eraser->CloseAndErase() && !MayHaveReusedBuffers(connection);
  } else {
    connection.CloseSharedFile(job.path);
  }
  return published;
}

}  // namespace weir::worker
