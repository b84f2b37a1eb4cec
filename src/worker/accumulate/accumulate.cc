#include "worker/accumulate/accumulate.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "protocol/schema.h"
#include "worker/accumulate/modes.h"
#include "worker/accumulate/table_columns.h"

namespace weir::worker {
namespace {

// One for each schema, since a backfill has thousands of periods.
std::vector<protocol::Relation> RowsOfPeriods(const protocol::Accumulation& job) {
  std::vector<protocol::Relation> all;
  for (const protocol::Splice& splice : job.splices) {
    auto same = std::ranges::find(all, splice.rows.schema, &protocol::Relation::schema);
    if (same == all.end()) same = all.insert(same, {.schema = splice.rows.schema});
    std::ranges::copy(splice.rows.parts, std::back_inserter(same->parts));
  }
  return all;
}

void NoteOtherColumns(const std::vector<Column>& before, const std::vector<Column>& now,
                      std::vector<Message>& notes) {
  for (const Column& column : now) {
    const Column* earlier = FindByName(before, column.name);
    if (earlier == nullptr) {
      notes.push_back(
          {MessageLevel::kInfo,
           fmt::format("column '{}' is new, and NULL in the earlier rows", column.name)});
    } else if (earlier->type != column.type) {
      notes.push_back({column.type == "VARCHAR" ? MessageLevel::kWarning : MessageLevel::kInfo,
                       fmt::format("column '{}' was a {}, and is now a {}", column.name,
                                   earlier->type, column.type)});
    }
  }
}

std::vector<Column> NextColumns(Connection& connection, const protocol::Accumulation& job,
                                std::vector<protocol::Relation> sides,
                                std::vector<Message>& notes) {
  const bool goes_on = !job.parts.empty() && !job.replaces_all;
  if (goes_on) {
    protocol::Relation& earlier = *sides.insert(sides.begin(), {.schema = job.schema});
    for (const protocol::TablePart& part : job.parts) earlier.parts.push_back(part.file);
  }
  std::vector<Column> columns = UniteTableColumns(connection, sides);
  if (job.mode == TableMode::kHistory)
    columns = WithValidity(std::move(columns), job, sides.back());
  if (goes_on) NoteOtherColumns(protocol::StoredColumns(job.schema), columns, notes);
  return columns;
}

protocol::Accumulated TakeBatch(Connection& connection, const protocol::Accumulation& job,
                                const protocol::Relation& batch, std::vector<Message>& notes) {
  constexpr std::array kModes = {Append, Merge, KeepHistory, SplicePeriods, ApplyLoad};
  const std::vector<protocol::Relation> sides =
      job.mode == TableMode::kPeriods ? RowsOfPeriods(job) : std::vector{batch};
  NextTable table(connection, job, NextColumns(connection, job, sides, notes), sides);
  std::vector<std::string> taken_parts;
  const TableChanges changes =
      kModes.at(static_cast<size_t>(job.mode))({connection, job, batch, table, notes, taken_parts});
  protocol::Accumulated next = table.Write();
  next.changes = changes;
  next.taken_parts = std::move(taken_parts);
  for (const protocol::StoredPart& part : batch.parts) next.batch_rows += part.rows;
  return next;
}

}  // namespace

protocol::Accumulated Accumulate(Connection& connection, const protocol::Accumulation& job,
                                 const std::string& path, protocol::TaskResult& result) {
  protocol::Relation batch{.schema = result.schema, .parts = result.parts};
  if (batch.parts.empty()) batch.parts.push_back({result.digest, path, result.rows});
  protocol::Accumulated next =
      job.has_taken_batch
          ? protocol::Accumulated{job.schema, job.parts, {}, job.last_batch_rows, job.taken_parts}
          : TakeBatch(connection, job, batch, result.messages);
  result = {.schema = next.schema, .messages = std::move(result.messages)};
  for (const protocol::TablePart& part : next.parts)
    result.rows += result.parts.emplace_back(part.file).rows;
  return next;
}

}  // namespace weir::worker
