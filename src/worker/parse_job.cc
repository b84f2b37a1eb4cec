#include "base/text.h"
#include "lang/literal.h"
#include "worker/duck/in_parallel.h"
#include "worker/jobs.h"

namespace weir::worker {

protocol::ParseTrees RunParseJob(Connection& connection, const protocol::ParseJob& job) {
  constexpr size_t kAtOnce = 100;
  protocol::ParseTrees parsed{std::vector<std::string>(job.sql.size())};
  const auto parse = [&](Connection& own, size_t batch) {
    size_t next = batch * kAtOnce;
    std::vector<std::string> texts;
    for (size_t i = next; i < std::min(next + kAtOnce, job.sql.size()); ++i)
      texts.push_back(lang::QuoteText(job.sql[i]));
    for (Row& row :
         own.Fetch("SELECT CAST(json_serialize_sql(sql, skip_null := true, skip_empty := true, "
                   "skip_default := true) AS VARCHAR) FROM unnest([" +
                   Join(texts, ", ") + "]) t(sql)")) {
      parsed.trees.at(next++) = std::move(row[0]).value_or("");
    }
  };
  ForEachInParallel(connection, (job.sql.size() + kAtOnce - 1) / kAtOnce, parse);
  return parsed;
}

}  // namespace weir::worker
