#include "base/files.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/formats/published_file.h"
#include "worker/jobs.h"
#include "worker/relations.h"

namespace weir::worker {

void RunPublishJob(Connection& connection, const protocol::PublishJob& job) {
  Relations relations(connection, job.relations);
  for (const protocol::TableToPublish& table : job.tables) {
    if (table.is_kept) continue;
    CheckPublishable(table.name,
                     protocol::StoredColumns(job.relations.at(table.added.value()).schema),
                     job.storage_version);
  }
  RemoveTree(job.path + ".wal");
  const std::string file = OpenForPublishing(connection, job.path, job.storage_version);
  // One transaction has one write to wait for.
  connection.Execute("BEGIN; DROP SCHEMA IF EXISTS " + file + "._weir CASCADE");
  for (const protocol::TableToPublish& table : job.tables) {
    const std::string name = file + ".main." + lang::QuoteName(table.name);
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
  connection.CloseSharedFile(job.path);
}

}  // namespace weir::worker
