#include <fmt/core.h>

#include "base/text.h"
#include "lang/literal.h"
#include "worker/accumulate/keyed_batch.h"
#include "worker/accumulate/modes.h"
#include "worker/tables/increments.h"

namespace weir::worker {
namespace {

std::string NewestOfEachKey(const KeyedBatch& batch) {
  if (!batch.repeats_keys()) return batch.rows();
  return fmt::format("FROM ({}) QUALIFY row_number() OVER (PARTITION BY {} ORDER BY {} DESC) = 1",
                     batch.rows(), batch.Keys(), batch.changed_at());
}

// The rows that are new or differ, each with the part of the row that it replaces. A column that
// the batch no longer has keeps its value.
std::string Differing(const Intake& intake, KeyedBatch& batch) {
  const std::string current = batch.Narrow();
  std::vector<std::string> values;
  for (const Column& column : intake.table.columns())
    values.push_back((batch.Has(column) ? "b." : "a.") + lang::QuoteName(column.name));
  return fmt::format(
      R"(SELECT {0}, a.{1}, {2} AS "weir is older" FROM ({3}) b LEFT JOIN ({4}) a ON {5} )"
      "WHERE a.{1} IS NULL OR {6}",
      Join(values, ", "), kPartColumn,
      batch.changed_at().empty()
          ? "false"
          : fmt::format("coalesce(b.{0} < a.{0}, false)", batch.changed_at()),
      NewestOfEachKey(batch), current, Agree(batch.key()), batch.Differs());
}

}  // namespace

TableChanges Merge(const Intake& intake) {
  NextTable& table = intake.table;
  Connection& connection = intake.connection;
  KeyedBatch batch(intake);
  if (table.CountEarlier() == 0) {
    const std::string rows = NewestOfEachKey(batch);
    batch.repeats_keys() || batch.IsOutOfOrder() ? table.AddRows(rows + batch.Order())
                                                 : table.AddStored(intake.batch);
    return {.added = connection.Count("(" + rows + ")")};
  }
  const std::string rows = table.Hold(Differing(intake, batch));
  if (const uint64_t older =
          connection.Execute(fmt::format(R"(DELETE FROM {} WHERE "weir is older")", rows))) {
    intake.notes.push_back(
        {MessageLevel::kInfo, fmt::format("left out {} whose key has a later '{}' in the table",
                                          Counted(older, "row"), intake.job.changed_at)});
  }
  table.KeepAllBut(NextTable::Versions::kOpen, rows, batch.key());
  table.AddRows(fmt::format(R"(SELECT * EXCLUDE ({}, "weir is older") FROM {}{})", kPartColumn,
                            rows, batch.Order()));
  const uint64_t added = connection.Count(fmt::format("{} WHERE {} IS NULL", rows, kPartColumn));
  return {.added = added, .changed = connection.Count(rows) - added};
}

}  // namespace weir::worker
