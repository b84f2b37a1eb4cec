#include "worker/parts/divided_tasks.h"

#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/checks.h"
#include "worker/duck/in_parallel.h"
#include "worker/parts/division_choice.h"

namespace weir::worker {
namespace {

using sql::increments::Indivisible;

constexpr size_t kFewParts = 2;

// `partials` has a query for each of the division's.
Statement MergeOf(const sql::increments::Division& division,
                  const std::vector<std::string>& partials) {
  std::vector<std::string> tables;
  for (size_t i = 0; i < partials.size(); ++i) {
    tables.push_back(fmt::format("{} AS NOT MATERIALIZED ({})",
                                 lang::QuoteName(sql::increments::PartialsName(i)), partials[i]));
  }
  return Statement(division.merge).Within("WITH " + Join(tables, ", ") + " SELECT * FROM ");
}

std::vector<protocol::StoredPart> WithoutEmpty(std::vector<protocol::StoredPart> parts) {
  const protocol::StoredPart any = parts.at(0);
  std::erase_if(parts, [](const protocol::StoredPart& part) { return part.rows == 0; });
  return parts.empty() ? std::vector{any} : parts;
}

}  // namespace

void DividedTasks::RequireSameColumns(const DivisionPlan& plan, const Statement& outline) {
  const NamedInputs& inputs = relations_.inputs();
  const sql::increments::Division& division = plan.division();
  std::vector<std::string> partials;
  for (const sql::increments::DividedQuery& query : division.queries)
    partials.push_back(query.each.text);
  const Statement divided = division.merge.empty() ? partials[0] : MergeOf(division, partials);
  if (divided.text() == outline.text()) return;
  if (protocol::SchemaOf(connection_.Describe(inputs.WithNoRows(divided))) !=
      protocol::SchemaOf(connection_.Describe(inputs.WithNoRows(outline)))) {
    throw Indivisible("SQL that Weir cannot take apart");
  }
}

DividedTasks::Computed DividedTasks::Compute(DivisionPlan& plan, size_t query, bool may_collate,
                                             Effort& effort) {
  const sql::increments::PartSql& sql = plan.division().queries[query].each;
  const ParquetFormat format(connection_, relations_.inputs().WithNoRows(sql.text), may_collate);
  if (!format.unproven().empty())
    throw Indivisible("a column of type " + format.unproven()[0].type);
  const std::vector<WantedPart> wanted = plan.PartsOf(query, "rows");
  if (CountMissing(wanted, cache_) > kFewParts && !cache_.reuse().only_plans)
    plan.CopyFixedText(sql.inputs);
  Computed computed{ObtainParts(wanted, format, cache_, connection_), format.schema()};
  const auto is_new = [&](const WantedPart& part) { return !cache_.WasKnown(part.key); };
  effort.computed = std::max<uint64_t>(effort.computed, std::ranges::count_if(wanted, is_new));
  effort.total = std::max<uint64_t>(effort.total, wanted.size());
  computed.parts = WithoutEmpty(std::move(computed.parts));
  return computed;
}

std::optional<protocol::TaskResult> DividedTasks::Store(const protocol::Task& task,
                                                        const WholeStorer& store_whole) {
  const Statement outline = relations_.Outline(task.relation);
  const bool may_collate = relations_.MayCollate(task.relation);
  std::string why_whole;
  try {
    DivisionChoice choice = ChooseDivision(outline.text(), false, may_collate, relations_.inputs(),
                                           cache_, connection_);
    if (!choice.plan && relations_.PivotsParts(task.relation)) throw Indivisible("PIVOT");
    if (!choice.plan) throw Indivisible(choice.why_whole);
    const sql::increments::Division& division = choice.plan->division();
    RequireSameColumns(*choice.plan, outline);
    Effort effort;
    protocol::TaskResult result;
    std::vector<std::string> queries;
    for (size_t query = 0; query < division.queries.size(); ++query) {
      Computed computed = Compute(*choice.plan, query, may_collate, effort);
      queries.push_back(ReadParquet(computed.parts, computed.schema));
      result = {.schema = std::move(computed.schema), .parts = std::move(computed.parts)};
    }
    for (const protocol::StoredPart& part : result.parts) result.rows += part.rows;
    if (!division.merge.empty()) {
      result = store_whole(choice.plan->WithFixedInputs(MergeOf(division, queries)));
    } else if (result.parts.size() > 1 && result.rows < cache_.reuse().least_rows) {
      result = store_whole(queries[0]);
    }
    effort_.computed = std::max(effort_.computed, effort.computed);
    effort_.total = std::max(effort_.total, effort.total);
    return result;
  } catch (const Indivisible& obstacle) {
    why_whole = obstacle.what();
  } catch (const JobError& error) {
    why_whole = error.failure().out_of_memory ? "too little memory for several parts at once"
                                              : "SQL that does not run on a part alone";
  }
  if (!why_whole.empty()) effort_.why_whole = "because of " + why_whole;
  return std::nullopt;
}

// Most tests pass, so the new parts are first tested together.
std::optional<std::pair<Statement, uint64_t>> DividedTasks::Test(const protocol::Task& task) {
  const Statement outline = relations_.Outline(task.relation);
  try {
    std::optional<DivisionPlan> plan =
        ChooseDivision(outline.text(), true, false, relations_.inputs(), cache_, connection_).plan;
    if (!plan) return std::nullopt;
    const std::vector<WantedPart> wanted = plan->PartsOf(0, "test");
    std::vector<size_t> missing = IndexesBelow(wanted.size());
    std::erase_if(missing, [&](size_t part) { return cache_.Find(wanted[part].key) != nullptr; });
    const auto count = [](Connection& on, const Statement& rows) {
      return on.Count(rows.Within("").text());
    };
    const uint64_t together = missing.empty() ? 0 : count(connection_, plan->RowsOfParts(missing));
    const bool counts_each = together > 0 && missing.size() > 1;
    std::vector<Statement> queries;
    for (const size_t part : missing) {
      if (counts_each) queries.push_back(wanted[part].query());
      if (!counts_each) cache_.KeepNote(wanted[part].key, std::to_string(together));
    }
    ForEachInParallel(connection_, queries.size(), [&](Connection& own, size_t i) {
      cache_.KeepNote(wanted[missing[i]].key, std::to_string(count(own, queries[i])));
    });
    uint64_t failing_rows = 0;
    std::vector<size_t> sampled;
    for (size_t part = 0; part < wanted.size(); ++part) {
      const uint64_t rows = std::stoull(cache_.Find(wanted[part].key)->note);
      if (rows > 0 && failing_rows < kSampleRows) sampled.push_back(part);
      failing_rows += rows;
    }
    return std::pair(plan->RowsOfParts(sampled), failing_rows);
  } catch (const Indivisible&) {
    return std::nullopt;
  } catch (const JobError&) {
    return std::nullopt;
  }
}

}  // namespace weir::worker
