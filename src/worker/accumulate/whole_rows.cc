// The modes that take and replace whole rows as they are told to, and decide nothing by a key.

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/accumulate/modes.h"
#include "worker/accumulate/table_columns.h"
#include "worker/duck/row_digest.h"
#include "worker/tables/increments.h"

namespace weir::worker {
namespace {

uint64_t CountRows(const protocol::Relation& stored) {
  uint64_t rows = 0;
  for (const protocol::StoredPart& part : stored.parts) rows += part.rows;
  return rows;
}

// The rows that only one of two queries has, in any order, by their values in these columns.
TableChanges Compare(Connection& connection, const std::string& before, const std::string& after,
                     const std::vector<Column>& columns) {
  const Row counts =
      connection.Fetch(fmt::format("SELECT sum(greatest(n, 0))::VARCHAR, sum(greatest(-n, "
                                   "0))::VARCHAR FROM (SELECT sum(side) AS n "
                                   "FROM (SELECT {0} AS digest, -1 AS side FROM ({1}) r UNION ALL "
                                   "SELECT {0}, 1 FROM ({2}) r) GROUP BY digest)",
                                   RowDigestSql(columns, "r."), before, after))[0];
  return {.added = std::stoull(counts[0].value_or("0")),
          .removed = std::stoull(counts[1].value_or("0"))};
}

bool IsNone(const TableChanges& changes) {
  return changes.added + changes.changed + changes.removed == 0;
}

bool IsLastBatch(const Intake& intake) {
  const NextTable& table = intake.table;
  const uint64_t rows = CountRows(intake.batch);
  const uint64_t earlier = table.CountEarlier();
  const auto is_same = [&](const protocol::ChangedInput& input) {
    return IsNone(Compare(intake.connection, ReadParquet(input.before), ReadParquet(input.now),
                          protocol::StoredColumns(input.now.schema)));
  };
  return rows > 0 && rows == intake.job.last_batch_rows &&
         IsNone(Compare(intake.connection, table.EarlierRows(earlier - rows, earlier),
                        table.RowsOf(intake.batch), table.columns())) &&
         std::ranges::all_of(intake.job.inputs, is_same);
}

// A row that went and one that came are one changed row, if they have the same key.
TableChanges CompareByKey(const Intake& intake, const std::string& before) {
  const std::string after = intake.table.RowsOf(intake.batch);
  const TableChanges rows = Compare(intake.connection, before, after, intake.table.columns());
  if (intake.job.key.empty() || rows.added == 0 || rows.removed == 0) return rows;
  std::vector<Column> key;
  for (const std::string& name : intake.job.key)
    key.push_back(*FindByName(intake.table.columns(), name));
  TableChanges keys = Compare(intake.connection, before, after, key);
  keys.changed = rows.added - keys.added;
  return keys;
}

// A held table of the earlier rows that the load has removed.
std::string RemovedRows(const Intake& intake) {
  std::string stay = "FROM (" + intake.table.Earlier() + ")";
  std::string went = stay + " WHERE false";
  for (const protocol::Removal& removal : intake.job.removals) {
    const std::string table =
        intake.connection.SharedFile(removal.path) + ".main." + lang::QuoteName(removal.table);
    std::vector<std::string> names;
    for (const Column& column : intake.connection.Describe("FROM " + table))
      names.push_back(lang::QuoteName(column.name));
    const auto joined = [&](const char* kind) {
      return fmt::format("SELECT a.* FROM ({}) a {} JOIN {} b ON {}", stay, kind, table,
                         Agree(names));
    };
    went += " UNION ALL " + joined("SEMI");
    stay = joined("ANTI");
  }
  return intake.table.Hold(went);
}

}  // namespace

TableChanges Append(const Intake& intake) {
  NextTable& table = intake.table;
  table.Keep(0, table.CountEarlier());
  if (IsLastBatch(intake)) {
    intake.notes.push_back(
        {MessageLevel::kInfo, "these rows are the last batch, which it has already"});
    return {};
  }
  table.AddStored(intake.batch);
  return {.added = CountRows(intake.batch)};
}

TableChanges SplicePeriods(const Intake& intake) {
  NextTable& table = intake.table;
  const bool is_comparable = !intake.job.replaces_all || table.HasEarlierFormat();
  TableChanges all;
  uint64_t kept_from = 0;
  protocol::Relation added;  // Of the periods since the last row that is kept.
  for (const protocol::Splice& splice : intake.job.splices) {
    TableChanges changes{.added = CountRows(splice.rows), .removed = splice.end - splice.begin};
    if (is_comparable && changes.added > 0 && changes.removed > 0) {
      changes = Compare(intake.connection, table.EarlierRows(splice.begin, splice.end),
                        table.RowsOf(splice.rows), table.columns());
    }
    if (IsNone(changes)) continue;
    if (kept_from < splice.begin || added.schema != splice.rows.schema)
      table.AddStored(std::exchange(added, {.schema = splice.rows.schema}));
    table.Keep(std::exchange(kept_from, splice.end), splice.begin);
    if (CountRows(splice.rows) > 0)
      std::ranges::copy(splice.rows.parts, std::back_inserter(added.parts));
    all.added += changes.added;
    all.removed += changes.removed;
  }
  table.AddStored(added);
  table.Keep(kept_from, table.CountEarlier());
  return all;
}

// Each load fetches the rows at its watermark again, which alone must not change the table.
TableChanges ApplyLoad(const Intake& intake) {
  NextTable& table = intake.table;
  const uint64_t earlier = table.CountEarlier();
  const bool replaces_all = intake.job.replaces_all;
  const std::string removed = replaces_all ? "" : RemovedRows(intake);
  const TableChanges changes =
      replaces_all && !table.HasEarlierFormat()
          ? TableChanges{.added = CountRows(intake.batch), .removed = earlier}
          : CompareByKey(intake, replaces_all ? table.Earlier() : "FROM " + removed);
  if (IsNone(changes)) {
    table.Keep(0, earlier);
    return changes;
  }
  // Rows that agree in the key, or else in every column, are removed together.
  std::vector<std::string> names;
  for (const Column& column : table.columns()) {
    const auto is_it = [&](const std::string& name) { return SameWord(name, column.name); };
    if (intake.job.key.empty() || std::ranges::any_of(intake.job.key, is_it))
      names.push_back(lang::QuoteName(column.name));
  }
  if (!replaces_all) table.KeepAllBut(NextTable::Versions::kOpen, removed, names);
  table.AddStored(intake.batch);
  return changes;
}

}  // namespace weir::worker
