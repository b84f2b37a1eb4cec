#include <fmt/core.h>

#include <cstdio>

#include "base/files.h"
#include "base/text.h"
#include "lang/literal.h"
#include "worker/duck/attachment.h"
#include "worker/formats/published_file.h"
#include "worker/jobs.h"

namespace weir::worker {
namespace {

std::string StorageVersionOf(Connection& connection, const std::string& file) {
  return connection.FetchValue(
      "SELECT tags['storage_version'] FROM duckdb_databases() WHERE database_name = " +
      lang::QuoteText(file));
}

// This takes a fraction of the time of encoding the rows again.
void TakeWholeFile(Connection& connection, const protocol::CarryOverJob& job) {
  if (std::rename(job.before_path.c_str(), job.path.c_str()) != 0)
    CopyFile(job.before_path, job.path);  // It is on another file system.
  StartSync(job.path);
  const std::string file = connection.SharedFile(job.path);
  connection.Execute(fmt::format("DROP SCHEMA {}._weir CASCADE", file));
  for (const Row& row : connection.Fetch("SELECT table_name FROM duckdb_tables() WHERE schema_name "
                                         "= 'main' AND database_name = " +
                                         lang::QuoteText(file))) {
    const std::string& table = row[0].value();
    const auto is_it = [&](const std::string& name) { return SameWord(name, table); };
    if (std::ranges::none_of(job.tables, is_it))
      connection.Execute(fmt::format("DROP TABLE {}.main.{}", file, lang::QuoteName(table)));
  }
}

}  // namespace

void RunCarryOverJob(Connection& connection, const protocol::CarryOverJob& job) {
  std::optional<Attachment> before(std::in_place, connection, job.before_path, "READ_ONLY");
  const std::string file = OpenForPublishing(connection, job.path, job.storage_version);
  if (job.may_copy_file &&
      StorageVersionOf(connection, before->name()) == StorageVersionOf(connection, file)) {
    connection.CloseSharedFile(job.path);
    before.reset();
    TakeWholeFile(connection, job);
  } else {
    for (const std::string& table : job.tables) {
      connection.Execute(fmt::format("CREATE TABLE {0}.main.{2} AS FROM {1}.main.{2}", file,
                                     before->name(), lang::QuoteName(table)));
    }
  }
  connection.CloseSharedFile(job.path);  // This also frees the blocks of what was dropped.
}

}  // namespace weir::worker
