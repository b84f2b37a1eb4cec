#include <fmt/core.h>

#include <utility>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/duck/attachment.h"
#include "worker/formats/strict_json.h"
#include "worker/jobs.h"
#include "worker/relations.h"

namespace weir::worker {
namespace {

void Cut(std::string& value, size_t longest) {
  if (value.size() > longest && Head(value, longest).size() < value.size())
    value = std::string(Head(value, longest)) + "…";
}

}  // namespace

void RunQueryJob(Connection& connection, const protocol::QueryJob& job,
                 const std::function<void(Rows)>& on_rows) {
  std::optional<Attachment> database;
  if (!job.database.empty()) {
    database.emplace(connection, job.database, "READ_ONLY");
    connection.Execute("USE " + database->name());
  }
  Relations relations(connection, job.relations);
  relations.CreateViews(job.views);
  const Statement query = relations.Query(static_cast<uint32_t>(job.relations.size() - 1));

  Rows batch{.columns = connection.Describe(query)};
  const std::string values = job.as_json ? StrictJsonSql("COLUMNS(*)") : "COLUMNS(*)";
  connection.Stream(query.Within("SELECT CAST(" + values + " AS VARCHAR) FROM ",
                                 job.limit ? fmt::format(" LIMIT {}", *job.limit) : ""),
                    [&](std::vector<Row> rows) {
                      for (Row& row : rows) {
                        for (std::optional<std::string>& value : row) {
                          if (value && job.longest > 0) Cut(*value, job.longest);
                        }
                      }
                      batch.rows = std::move(rows);
                      on_rows(std::exchange(batch, {}));
                    });
  if (!batch.columns.empty()) on_rows(std::move(batch));
}

}  // namespace weir::worker
