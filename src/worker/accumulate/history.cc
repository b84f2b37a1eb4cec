// A history keeps its current versions in some parts and its closed ones in others, so that a run
// leaves the closed ones as they are. A key's versions never overlap, and are ordered by
// `changed_at`. A row of the batch is one of these:
//
// - The same as the key's current version, or a closed version that is known. Nothing changes.
// - A newer version. It closes the one before it.
// - A late version, older than the newest. It is put between the closed ones around it.

#include <fmt/core.h>

#include <array>

#include "base/clock.h"
#include "base/text.h"
#include "lang/literal.h"
#include "protocol/schema.h"
#include "worker/accumulate/keyed_batch.h"
#include "worker/accumulate/modes.h"
#include "worker/accumulate/table_columns.h"
#include "worker/tables/increments.h"

namespace weir::worker {
namespace {

using enum NextTable::Versions;

constexpr std::array kValidity = {"valid_from", "valid_to"};

// The columns that a differing row has besides the table's: when the key's newest version began or
// ended, the `changed_at` of that version, and whether the row is older.
constexpr const char* kFloor = R"("weir floor")";
constexpr const char* kLastChange = R"("weir last change")";
constexpr const char* kIsLate = R"("weir is late")";

class History {
 public:
  explicit History(const Intake& intake)
      : intake_(intake),
        connection_(intake.connection),
        table_(intake.table),
        batch_(intake),
        time_type_(table_.columns().back().type),
        now_(fmt::format("CAST(TIMESTAMPTZ '{}' AS {})", UtcText(intake.job.now), time_type_)),
        same_key_(Agree(batch_.key())) {}

  TableChanges Run() {
    CheckTimes();
    if (table_.CountEarlier(kOpen) + table_.CountEarlier(kClosed) == 0 && !batch_.repeats_keys())
      return Start();
    const std::string current = batch_.Narrow();
    const std::string differing = table_.Hold(Differing(current));
    const std::string newer = table_.Hold(NewerVersions(differing));
    TableChanges changes{.added = connection_.Count(fmt::format(
                             "{} WHERE valid_to IS NULL AND {} IS NULL", newer, kPartColumn))};
    const std::string gone = table_.Hold(Gone(changes.added));
    changes.closed = connection_.Count(gone);
    RefuseToCloseAll(changes.closed);
    changes.changed = connection_.Count(newer) - changes.added + KeepClosed(differing);

    const std::string ended =
        table_.Hold(fmt::format("SELECT a.* REPLACE (b.valid_to AS valid_to) FROM ({1}) a JOIN "
                                "(SELECT {0}, min(valid_from) AS valid_to FROM {2} GROUP BY {0}) b "
                                "ON {3} UNION ALL FROM {4}",
                                batch_.Keys(), current, newer, same_key_, gone));
    table_.AddRows(
        fmt::format(
            "SELECT * EXCLUDE ({}) FROM (FROM {} UNION ALL FROM {} WHERE valid_to IS NOT NULL){}",
            kPartColumn, ended, newer, batch_.Order()),
        kClosed);
    table_.KeepAllBut(kOpen, ended, batch_.key());
    table_.AddRows(fmt::format("SELECT * EXCLUDE ({}) FROM {} WHERE valid_to IS NULL{}",
                               kPartColumn, newer, batch_.Order()));
    return changes;
  }

 private:
  const std::string& changed_at() const { return batch_.changed_at(); }

  void CheckTimes() const {
    if (changed_at().empty()) return;
    const Column& column = *FindByName(table_.columns(), intake_.job.changed_at);
    if (protocol::IsTemporal(column) ||
        connection_.Count(fmt::format("({}) WHERE {} IS NOT NULL", batch_.all(), changed_at())) ==
            0)
      return;
    throw JobError(
        fmt::format("the changed_at of a history is a date or a timestamp, but '{}' is a {}",
                    column.name, column.type),
        "cast it, or leave changed_at out to go by the time of the run");
  }

  // The rows of a query with the table's columns, each valid from its own time on.
  std::string Timed(const std::string& rows) const {
    const std::string time = changed_at().empty() ? now_
                                                  : fmt::format("coalesce(CAST({} AS {}), {})",
                                                                changed_at(), time_type_, now_);
    return fmt::format("SELECT * REPLACE ({} AS valid_from) FROM ({})", time, rows);
  }

  TableChanges Start() {
    batch_.IsOutOfOrder()
        ? table_.AddRows(Timed(batch_.rows()) + batch_.Order())
        : table_.AddStored(intake_.batch, [&](const std::string& rows) { return Timed(rows); });
    return {.added = batch_.count()};
  }

  // The rows that are not their key's current version. The newest row of a key that has none always
  // becomes it.
  std::string Differing(const std::string& current) {
    const std::string last_change = changed_at().empty() ? "NULL" : changed_at();
    const std::string rows = table_.Hold(fmt::format(
        "SELECT b.*, a.{0}, a.valid_from AS {1}, {2} AS {3} FROM ({4}) b LEFT JOIN ({5}) a ON {6} "
        "WHERE a.{0} IS NULL OR {7}",
        kPartColumn, kFloor, changed_at().empty() ? "NULL" : "a." + changed_at(), kLastChange,
        Timed(batch_.rows()), current, same_key_, batch_.Differs()));
    const std::string closed = fmt::format(
        "SELECT {0}, max(valid_to) AS {1}, max({2}) AS {3} FROM ({4}) a "
        "SEMI JOIN (FROM {5} WHERE {6} IS NULL) b ON {7} GROUP BY {0}",
        batch_.Keys(), kFloor, last_change, kLastChange, batch_.Near(table_.Earlier(kClosed)), rows,
        kPartColumn, same_key_);
    std::string is_late =
        changed_at().empty() ? "false" : fmt::format("b.{} < b.{}", changed_at(), kLastChange);
    if (batch_.repeats_keys()) {
      is_late += fmt::format(" OR b.{0} <= a.{1} AND b.{0} < max(b.{0}) OVER (PARTITION BY {2})",
                             changed_at(), kLastChange, batch_.Keys("b"));
    }
    return fmt::format(
        "SELECT b.* EXCLUDE ({0}) REPLACE (coalesce(b.{1}, a.{1}) AS {1}), coalesce({2}, false) AS "
        "{3} "
        "FROM {4} b LEFT JOIN ({5}) a ON {6}",
        kLastChange, kFloor, is_late, kIsLate, rows, closed, same_key_);
  }

  // A version whose own time would overlap the one before it starts with the run.
  std::string NewerVersions(const std::string& differing) const {
    std::string rows = fmt::format(
        "SELECT * EXCLUDE ({0}, {1}) REPLACE (CASE WHEN valid_from < {0} THEN greatest({2}, {0}) "
        "ELSE valid_from END AS valid_from) FROM {3} WHERE NOT {1}",
        kFloor, kIsLate, now_, differing);
    if (!batch_.repeats_keys()) return rows;
    const std::string in_order =
        fmt::format("OVER (PARTITION BY {} ORDER BY {})", batch_.Keys(), changed_at());
    return fmt::format(
        "SELECT * REPLACE (lead(valid_from) {0} AS valid_to) FROM "
        "(SELECT * REPLACE (max(valid_from) {0} AS valid_from) FROM ({1}))",
        in_order, rows);
  }

  // The current versions whose keys no longer come, as they end.
  std::string Gone(uint64_t added) const {
    const bool has_every_key =
        !batch_.repeats_keys() && batch_.count() - added == table_.CountEarlier();
    return fmt::format(
        "SELECT a.* REPLACE (greatest({}, a.valid_from) AS valid_to) FROM ({}) a ANTI JOIN ({}) b "
        "ON {} WHERE {}",
        now_, table_.Earlier(), batch_.all(), same_key_,
        intake_.job.closes_missing && !has_every_key);
  }

  void RefuseToCloseAll(uint64_t closed) const {
    if (closed == 0 || closed < table_.CountEarlier() || intake_.job.may_close_all) return;
    throw JobError(
        fmt::format("this run would close every row of the history, since none of its {} came",
                    Counted(closed, "key")),
        "if they are really gone, write deletes: apply; if the node gives only what changed, write "
        "deletes: keep");
  }

  // Where the batch is all that the source has, its only row of a key should be the newest.
  void WarnOfOlder(const std::string& differing) const {
    intake_.notes.push_back(
        {MessageLevel::kWarning,
         fmt::format("'{}' has gone back in {}, so the table's newer version stays current",
                     intake_.job.changed_at,
                     Counted(connection_.Count(differing + " WHERE " + kIsLate), "row"))});
  }

  // Gives the table its earlier closed versions, with the late ones among them. Returns how many of
  // those there are.
  uint64_t KeepClosed(const std::string& differing) {
    const bool may_be_late = connection_.Count(differing + " WHERE " + kIsLate) > 0;
    if (may_be_late && intake_.job.closes_missing && !batch_.repeats_keys()) WarnOfOlder(differing);
    const std::string closed = may_be_late ? batch_.Near(table_.Earlier(kClosed)) : "";
    const std::string late =
        may_be_late
            ? table_.Hold(fmt::format(
                  "SELECT b.* FROM {0} b ANTI JOIN ({1}) a ON {2} AND a.{3} = b.{3} WHERE {4}",
                  differing, closed, same_key_, changed_at(), kIsLate))
            : "";
    const uint64_t count = may_be_late ? connection_.Count(late) : 0;
    if (count == 0) {
      table_.KeepAllBut(kClosed);
      return 0;
    }
    const std::string around = table_.Hold(
        fmt::format("SELECT a.* FROM ({}) a SEMI JOIN {} b ON {}", closed, late, same_key_));
    const std::string next_times = fmt::format(
        "SELECT *, lead({3}) OVER (PARTITION BY {0} ORDER BY {3}) AS valid_to FROM ("
        "SELECT {0}, unnest([valid_from, valid_to]) AS {3} FROM {1} UNION "
        "SELECT {0}, unnest([valid_from, {3}]) FROM {2})",
        batch_.Keys(), around, late, kFloor);
    table_.KeepAllBut(kClosed, around, batch_.key());
    table_.AddRows(
        fmt::format(
            "SELECT a.* EXCLUDE ({0}) REPLACE (coalesce(least(a.valid_to, b.valid_to), "
            "a.valid_from) AS valid_to) FROM (FROM {1} UNION ALL SELECT * EXCLUDE ({2}, {3}) "
            "FROM {4}) a JOIN ({5}) b ON {6} AND a.valid_from = b.{2}",
            kPartColumn, around, kFloor, kIsLate, late, next_times, same_key_),
        kClosed);
    intake_.notes.push_back({MessageLevel::kInfo, fmt::format("put {} before the newest of its key",
                                                              Counted(count, "late version"))});
    return count;
  }

  const Intake& intake_;
  Connection& connection_;
  NextTable& table_;
  KeyedBatch batch_;
  const std::string time_type_;
  const std::string now_;
  const std::string same_key_;
};

}  // namespace

std::vector<Column> WithValidity(std::vector<Column> columns, const protocol::Accumulation& job,
                                 const protocol::Relation& batch) {
  for (const char* name : kValidity) {
    if (FindByName(protocol::StoredColumns(batch.schema), name) == nullptr) continue;
    throw JobError(
        fmt::format("a history adds the column '{}', and the node has one already", name),
        "give the node's column another name");
  }
  // Beside times without a zone, these have none either, so that a new zone moves neither.
  const Column* changed_at = FindByName(columns, job.changed_at);
  const bool is_local = changed_at != nullptr && protocol::IsTemporal(*changed_at) &&
                        KindOf(changed_at->type) != sql::ConstantKind::kInstant;
  std::string type = is_local ? "TIMESTAMP" : "TIMESTAMP WITH TIME ZONE";
  if (const Column* earlier = FindByName(columns, kValidity[0])) type = earlier->type;
  std::erase_if(columns, [](const Column& column) { return Contains(kValidity, column.name); });
  for (const char* name : kValidity) columns.push_back({name, type});
  return columns;
}

TableChanges KeepHistory(const Intake& intake) {
  return History(intake).Run();
}

}  // namespace weir::worker
