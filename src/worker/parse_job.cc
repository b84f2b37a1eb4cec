#include "base/text.h"
#include "lang/literal.h"
#include "worker/jobs.h"

namespace weir::worker {

protocol::ParseTrees RunParseJob(Connection& connection, const protocol::ParseJob& job) {
  std::vector<std::string> texts;
  for (const std::string& sql : job.sql) texts.push_back(lang::QuoteText(sql));
  protocol::ParseTrees parsed;
  for (Row& row : connection.Fetch(
           "SELECT CAST(json_serialize_sql(sql, skip_null := true, skip_empty := true, "
           "skip_default := true) AS VARCHAR) FROM unnest([" +
           Join(texts, ", ") + "]) t(sql)")) {
    parsed.trees.push_back(std::move(row[0]).value_or(""));
  }
  return parsed;
}

}  // namespace weir::worker
