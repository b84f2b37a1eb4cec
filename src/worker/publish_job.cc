#include <fmt/core.h>

#include "base/files.h"
#include "lang/literal.h"
#include "worker/formats/published_file.h"
#include "worker/jobs.h"
#include "worker/relations.h"

namespace weir::worker {

void RunPublishJob(Connection& connection, const protocol::PublishJob& job) {
  Relations relations(connection, job.relations);
  for (const protocol::TableBinding& table : job.tables) {
    CheckPublishable(table.name, connection.Describe(relations.Query(table.relation)),
                     job.storage_version);
  }
  RemoveTree(job.path + ".wal");
  const std::string file = OpenForPublishing(connection, job.path, job.storage_version);
  for (const protocol::TableBinding& table : job.tables) {
    connection.Execute(relations.Query(table.relation)
                           .Within(fmt::format("CREATE TABLE {}.main.{} AS FROM ", file,
                                               lang::QuoteName(table.name))));
  }
  Seal(connection, job.path, {.environment = job.environment, .flow = job.flow});
}

}  // namespace weir::worker
