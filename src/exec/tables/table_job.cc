#include "exec/tables/table_job.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "exec/incremental_loads.h"
#include "exec/tables/batch_origin.h"

namespace weir::exec {
namespace {

protocol::LoadedTable AsLoaded(const store::TableState& state, const std::string& name) {
  protocol::LoadedTable table{.name = name,
                              .rows = static_cast<uint64_t>(state.AsOutput({}).rows),
                              .recipe = state.code,
                              .watermark = state.watermark};
  for (const store::FetchedColumn& column : state.fetched_columns)
    table.columns.push_back({column.name, column.type, column.source_type});
  return table;
}

void MakeIncremental(const NodeWork& work, const store::TableState* before, Attempt& attempt) {
  RunTables& tables = work.services.tables();
  protocol::LoadJob& load = attempt.loads.at(0);
  load.increment = IncrementOf(work.node().table.value().incremental, tables.AcceptsDrift());
  load.increment.node = work.node().id;
  if (before == nullptr) return;
  GoOnFrom(AsLoaded(*before, load.table), load);
  load.before_parts = work.services.RowsOf(before->AsOutput({}));
  if (!AddsToTable(load))
    attempt.load_notes = {{MessageLevel::kInfo, "loaded in full, since " + WhyLoadedInFull(load)}};
}

// A worker may be confined, so it is not believed when it names a file.
store::TablePart StagePart(const NodeWork& work, const protocol::Accumulation& job,
                           const protocol::TablePart& part) {
  const std::string& object = part.file.object;
  const auto is_it = [&](const protocol::TablePart& earlier) {
    return earlier.file.object == object;
  };
  if (part.number == 0
          ? std::ranges::none_of(job.parts, is_it)
          : object.empty() || object.find_first_not_of("0123456789abcdef") != std::string::npos)
    throw Error::Failed("the worker named a part that is not the table's");
  if (part.number != 0)
    work.services.store().objects().Stage(object, job.PartPath(part.number),
                                          work.services.is_confined());
  return {object, static_cast<int64_t>(part.file.rows), part.is_closed};
}

bool HasOnlyNewCode(const store::TableState& before, const plan::Recipe& recipe) {
  using enum plan::Ingredient::Kind;
  const plan::Recipe was = plan::Recipe::Parse(before.recipe);
  return was != recipe &&
         was.Without(kSql, {}).Without(kCode, {}) == recipe.Without(kSql, {}).Without(kCode, {});
}

}  // namespace

protocol::Accumulation& AddAccumulation(const NodeWork& work, Attempt& attempt) {
  using Deletes = graph::TableSettings::Deletes;
  RunTables& tables = work.services.tables();
  store::Objects& objects = work.services.store().objects();
  const graph::TableSettings& settings = work.node().table.value();
  const store::TableState* before = tables.Before(work.index);
  if (settings.mode == TableMode::kIncremental) MakeIncremental(work, before, attempt);
  if (settings.mode == TableMode::kAppend)
    attempt.batch_origin = OriginOfBatch(work, attempt.recipe);

  protocol::Accumulation& job = attempt.RequireLocalJob().accumulation.emplace(
      protocol::Accumulation{.node = work.node().id,
                             .mode = settings.mode,
                             .key = settings.key,
                             .changed_at = settings.changed_at,
                             .closes_missing = settings.deletes != Deletes::kKeep,
                             .may_close_all = settings.deletes == Deletes::kApply,
                             .now = tables.started(),
                             .path_prefix = objects.NewStagingPath() + "-",
                             .part_rows = PartRows()});
  if (before == nullptr) return job;
  job.schema = before->schema;
  for (const store::TablePart& part : before->parts) {
    job.parts.push_back(
        {{part.object, objects.PathOf(part.object), static_cast<uint64_t>(part.rows)},
         part.is_closed});
  }
  job.is_new_key = before->key != settings.key;
  const plan::Recipe earlier = plan::Recipe::Parse(before->recipe);
  if (plan::TableSettingsIn(earlier) == plan::TableSettingsIn(attempt.recipe))
    job.taken_parts = before->taken_parts;

  job.has_taken_batch = tables.WasValid(work.index) || (before->recipe == attempt.recipe.Text() &&
                                                        work.traits().volatility.empty());
  if (settings.mode == TableMode::kAppend &&
      (job.has_taken_batch || before->code == attempt.batch_origin)) {
    job.last_batch_rows = static_cast<uint64_t>(before->last_batch_rows);
    job.inputs = ChangedInputs(work, earlier);
  }
  return job;
}

void PassOnRemovals(Attempt& attempt) {
  protocol::NodeJob* job = attempt.local_job();
  if (job == nullptr || !job->accumulation || job->accumulation->mode != TableMode::kIncremental)
    return;
  const protocol::Transferred& loaded = attempt.loaded.at(0);
  job->accumulation->replaces_all = !loaded.adds_to_parts;
  for (const std::string& table : loaded.removal_tables)
    job->accumulation->removals.push_back({attempt.loads.at(0).path, table});
}

RunTables::Next TakeTable(const NodeWork& work, const Attempt& attempt,
                          const protocol::Reply& reply, store::NodeReport& report) {
  const protocol::Accumulation& job =
      std::get<protocol::NodeJob>(attempt.job.value()).accumulation.value();
  const protocol::Accumulated& table = std::get<protocol::NodeResult>(reply.body).table;
  store::TableState state{.mode = job.mode,
                          .key = job.key,
                          .schema = table.schema,
                          .sources = attempt.recipe.StateOf(plan::Ingredient::Kind::kSources),
                          .recipe = attempt.recipe.Text(),
                          .taken_parts = table.taken_parts,
                          .code = attempt.batch_origin};
  for (const protocol::TablePart& part : table.parts)
    state.parts.push_back(StagePart(work, job, part));
  if (job.mode == TableMode::kAppend)
    state.last_batch_rows = static_cast<int64_t>(table.batch_rows);
  if (job.mode == TableMode::kIncremental) {
    const protocol::LoadedTable& loaded = attempt.loaded.at(0).table;
    state.code = TableRecipe(attempt.loads.at(0)).Text();
    state.watermark = loaded.watermark;
    for (const protocol::LoadedColumn& column : loaded.columns)
      state.fetched_columns.push_back({column.name, column.type, column.source_type});
  }

  report.messages.push_back({MessageLevel::kInfo, table.changes.Text()});
  const store::TableState* before = work.services.tables().Before(work.index);
  if (job.mode == TableMode::kAppend && table.changes.added > 0 && before != nullptr &&
      work.traits().volatility.empty() && HasOnlyNewCode(*before, attempt.recipe)) {
    report.messages.push_back(
        {MessageLevel::kWarning,
         fmt::format("only the code is new, so these may be the last batch's rows in another form; "
                     "'weir rollback --node {}' takes a batch out again",
                     job.node)});
  }
  return {std::move(state), table.changes};
}

}  // namespace weir::exec
