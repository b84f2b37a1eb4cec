#include "commands/ad_hoc_query.h"

#include "exec/sql_facts_cache.h"
#include "sql/pivot.h"
#include "sql/tokens.h"

namespace weir::commands {

AdHocQuery::AdHocQuery(SourceFile source, exec::WorkerPool* pool, const exec::WorkerSource& parser)
    : source_(std::move(source)) {
  std::vector<sql::Token> tokens = sql::Lex(source_.text);
  while (!tokens.empty() &&
         (tokens.back().Is(';') || tokens.back().kind == sql::Token::Kind::kDirective))
    tokens.pop_back();
  if (tokens.empty()) throw Error::Refused("the query is empty");
  range_ = {&source_, tokens.front().offset, sql::TextOf(tokens).size()};
  sql_.Copy(range_);
  parsed_ = sql::WithoutDynamicPivots(sql_).value_or(sql_);
  facts_ = exec::LookUpFacts({parsed_.text()}, nullptr, pool, [&](const protocol::ParseJob& job) {
    return parser().Call(job).body;
  })[0];

  std::vector<sql::Mention> refusals = facts_.refusals;
  if (facts_.syntax_error) refusals.push_back(*facts_.syntax_error);
  Problems problems;
  for (const sql::Mention& refusal : refusals)
    problems.AddError("not-a-query", Locate(refusal.offset), refusal.text);
  if (problems.HasErrors()) throw Error(Error::Kind::kRefused, problems.Sorted());
}

Error QueryFailed(const protocol::Failure& failure, const sql::MappedSql& sql) {
  const Location where =
      failure.offset && !sql.text().empty() ? sql.Locate(*failure.offset) : Location();
  return {Error::Kind::kFailed, {Diagnose("query-failed", where, failure.message, failure.hint)}};
}

}  // namespace weir::commands
