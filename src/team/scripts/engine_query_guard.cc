#include "team/scripts/engine_query_guard.h"

#include <fmt/core.h>

#include "base/text.h"
#include "sql/boundary/boundary.h"
#include "sql/table_mentions.h"
#include "team/scripts/bigquery_engine.h"

namespace weir::team {

EngineQuery GuardEngineQuery(const ScriptEngine& engine, const SourceFile& source) {
  const auto refuse = [&](size_t offset, size_t length, std::string message,
                          std::string hint = {}) {
    throw Error(Error::Kind::kRefused, {Diagnose("query-boundary", {&source, offset, length},
                                                 std::move(message), std::move(hint))});
  };
  const sql::Verdict verdict = sql::JudgeQuery(engine.dialect, source.text, "");
  if (const std::optional<sql::Refusal>& refusal = verdict.refusal)
    refuse(refusal->offset, refusal->length, refusal->message, refusal->hint);
  if (engine.job == nullptr) JudgeBigQueryCalls(source);
  EngineQuery query{verdict.begin, verdict.end};
  for (const sql::TableMention& table : sql::FindTables(engine.dialect, source.text)) {
    const std::vector<std::string>& parts = table.parts;
    if (!table.is_call) {
      query.names.push_back(
          {{.name = parts.back(), .is_quoted = table.is_quoted}, table.offset, table.length});
      if (parts.size() > 1)
        query.names.back().name.folder = Join({parts.begin(), parts.end() - 1}, ".");
    } else if (!IsOneOf(Join(parts, "."), "unnest values numbers generate_series")) {
      refuse(
          table.offset, table.length,
          fmt::format("a script reads only datasources, so it cannot call {}()", Join(parts, ".")));
    }
  }
  return query;
}

}  // namespace weir::team
