#include "exec/sql_facts_cache.h"

#include <unordered_map>

#include "base/bytes.h"
#include "base/diagnostic.h"
#include "base/hash.h"
#include "exec/engine_name.h"

namespace weir::exec {

std::vector<sql::Facts> LookUpFacts(const std::vector<std::string>& sql, store::Store* store,
                                    WorkerPool* pool, const SqlParser& parse) {
  // Remembered facts hold only for the engine that parsed them and the code that drew them.
  const auto key_of = [](const std::string& text) {
    return Digest(std::string(EngineName()) + "\n" + text);
  };

  std::unordered_map<std::string_view, sql::Facts> known;
  protocol::ParseJob job;
  for (const std::string& text : sql) {
    const auto [entry, is_new] = known.try_emplace(text);
    if (!is_new) continue;
    const std::string key = key_of(text);
    std::optional<std::string> bytes = pool != nullptr ? pool->Recall(key) : std::nullopt;
    if (bytes || (store != nullptr && (bytes = store->Recall(key)))) {
      entry->second = FromBytes<sql::Facts>(std::move(*bytes));
    } else {
      job.sql.push_back(text);
    }
  }
  if (!job.sql.empty()) {
    const protocol::Reply::Body reply = parse(job);
    if (const auto* failure = std::get_if<protocol::Failure>(&reply)) {
      throw Error::Failed("cannot parse the SQL: " + failure->message);
    }
    for (size_t i = 0; i < job.sql.size(); ++i) {
      sql::Facts& facts = known.at(job.sql[i]);
      facts = sql::DrawFacts(std::get<protocol::ParseTrees>(reply).trees.at(i));
      if (pool != nullptr) pool->Remember(key_of(job.sql[i]), ToBytes(facts));
      // A URL may carry a token, and needs the worker anyway.
      if (store != nullptr && !IsUrl(job.sql[i]))
        store->Remember(key_of(job.sql[i]), ToBytes(facts));
    }
  }
  std::vector<sql::Facts> facts;
  facts.reserve(sql.size());
  for (const std::string& text : sql) facts.push_back(known.at(text));
  return facts;
}

}  // namespace weir::exec
