#include "plan/database_reads.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/upserts.h"
#include "sql/boundary/boundary.h"
#include "sql/functions.h"

namespace weir::plan {

void Fetch::AddReader(const sql::Facts& facts, const std::string& name) {
  named_.insert(facts.column_names.begin(), facts.column_names.end());
  for (const sql::WholeTable& whole : facts.whole_tables) {
    if (!SameWord(whole.name, name)) continue;
    if (!excluded_) excluded_.emplace(whole.excluded.begin(), whole.excluded.end());
    std::erase_if(*excluded_,
                  [&](const std::string& column) { return !Contains(whole.excluded, column); });
  }
}

std::vector<std::string> Fetch::columns() const {
  if (!excluded_) return {named_.begin(), named_.end()};
  std::vector<std::string> left(excluded_->begin(), excluded_->end());
  std::erase_if(left, [&](const std::string& column) { return named_.contains(column); });
  return left;
}

void Fetch::AddFilter(const sql::RowFilter& filter) {
  filter_ = filter_ ? sql::EitherOf(std::move(*filter_), filter) : filter;
}

sql::RowFilter Fetch::OnFetchedColumns(sql::RowFilter filter) const {
  return all_but() ? filter : sql::OnlyOn(columns(), std::move(filter));
}

sql::MappedSql JudgeDatabaseQuery(const graph::Flow& flow, const graph::Node& node,
                                  const lang::DatabaseRead& read, Problems& problems) {
  const sql::Endpoint& endpoint = flow.connections.Get(read.connection).endpoint.value();
  const sql::MappedSql& sql = read.query.value();
  const sql::Verdict verdict = sql::JudgeQuery(endpoint.dialect, sql.text(), endpoint.database);
  sql::MappedSql accepted;
  if (const std::optional<sql::Refusal>& refusal = verdict.refusal) {
    Location where = sql.text().empty() ? read.location : sql.Locate(refusal->offset);
    if (sql.OriginAt(refusal->offset) == sql::MappedSql::Origin::kCopied)
      where.length = refusal->length;
    const bool is_upsert = lang::FindUpsert(sql::Lex(sql.text())).has_value();
    problems.AddError("query-boundary", node.Blame(where), refusal->message,
                      is_upsert ? lang::kUpsertHint : refusal->hint);
  } else {
    accepted.Append(sql, verdict.begin, verdict.end);
  }
  return accepted;
}

std::vector<sql::Mention> BreachesOfDuckDbQuery(const sql::Facts& facts) {
  std::vector<sql::Mention> refusals = facts.refusals;
  if (facts.syntax_error) refusals.push_back(*facts.syntax_error);
  if (facts.has_side_effect)
    refusals.push_back({"the query " + facts.volatility + ", which writes", 0});
  for (const sql::TableRead& table : facts.tables) {
    if (table.name.size() < 3 && table.name.back().find_first_of("./") == std::string::npos)
      continue;
    refusals.push_back(
        {fmt::format("'{}' is outside the database", Join(table.name, ".")), table.offset});
  }
  for (const sql::TableFunctionCall& call : facts.table_functions) {
    const sql::TableFunctionKind kind = sql::ClassifyTableFunction(call.name);
    // An unknown one is a macro of the file's own, which cannot reach other files either.
    if (kind != sql::TableFunctionKind::kFileReader && kind != sql::TableFunctionKind::kEngine)
      continue;
    refusals.push_back({call.name + "() reaches outside the database's tables", call.offset});
  }
  return refusals;
}

void JudgeDuckDbQuery(const graph::Node& node, const sql::MappedSql& sql, const sql::Facts& facts,
                      Problems& problems) {
  for (const sql::Mention& refusal : BreachesOfDuckDbQuery(facts)) {
    problems.AddError("query-boundary", node.Blame(sql.Locate(refusal.offset)), refusal.text);
  }
}

}  // namespace weir::plan
