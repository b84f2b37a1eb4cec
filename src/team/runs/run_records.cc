#include "team/runs/run_records.h"

#include "base/enum_names.h"
#include "base/text.h"
#include "team/records/item_records.h"

namespace weir::team {
namespace {

constexpr std::array<std::string_view, 5> kItemRunStatusNames = {"waiting", "running", "ok",
                                                                 "failed", "skipped"};

constexpr std::array<std::string_view, 5> kRunCauseNames = {"user", "schedule", "group", "flow",
                                                            "datasource"};

std::vector<std::string> Lines(const std::string& text) {
  return text.empty() ? std::vector<std::string>() : Split(text, '\n');
}

ItemRun ReadRun(const Cursor& row) {
  return {row.Text(0),
          row.Text(1),
          row.Text(2),
          FindItemRunStatus(row.Text(3)).value(),
          row.Integer(4),
          row.Integer(5),
          row.Integer(6),
          row.Text(7),
          row.Text(8),
          Lines(row.Text(9)),
          FindRunCause(row.Text(10)).value(),
          row.Text(11),
          row.Integer(12),
          row.Integer(13),
          row.Text(14),
          row.Text(15),
          row.Integer(16) != 0,
          row.Integer(17),
          Lines(row.Text(18)),
          row.Integer(19)};
}

}  // namespace

std::string_view NameOf(ItemRun::Status status) {
  return NameIn(kItemRunStatusNames, status);
}

std::optional<ItemRun::Status> FindItemRunStatus(std::string_view name) {
  return FindNamed<ItemRun::Status>(kItemRunStatusNames, name);
}

std::string_view NameOf(ItemRun::Cause cause) {
  return NameIn(kRunCauseNames, cause);
}

std::optional<ItemRun::Cause> FindRunCause(std::string_view name) {
  return FindNamed<ItemRun::Cause>(kRunCauseNames, name);
}

void PutRun(SqliteDatabase& records, ItemRun& run) {
  records.Run(
      "INSERT INTO runs SELECT ?1, id, ?3, ?4, ?5, ?6, ?7, ?8, ?9, ?10, ?11, ?12, ?13, ?14, ?15, "
      "?16, ?17, ?18, ?19, NULL FROM items WHERE id = ?2 ON CONFLICT (id) DO UPDATE SET status = "
      "?4, "
      "started = ?5, ended = ?6, rows = ?7, datasource = ?8, error = ?9, notes = ?10, "
      "environment = ?15, interrupted = ?17, attempts = ?18, sources = ?19",
      run.id, run.item, run.user, NameOf(run.status), run.started, run.ended, run.rows,
      run.datasource, run.error, Join(run.notes, "\n"), NameOf(run.cause), run.parent, run.step,
      run.slot, run.environment, run.node, run.interrupted, run.attempts, Join(run.sources, "\n"));
  if (run.number == 0) run.number = records.LastId();
}

std::optional<ItemRun> FindItemRun(SqliteDatabase& records, const std::string& id) {
  return records.Query("SELECT * FROM runs WHERE id = ?", id).First(ReadRun);
}

std::optional<ItemRun> LastRunOf(SqliteDatabase& records, const std::string& item) {
  return records
      .Query(
          "SELECT * FROM (SELECT * FROM runs WHERE item = ?1 AND status <> 'skipped' AND node = '' "
          "ORDER BY started DESC, number DESC LIMIT 1) UNION ALL "
          "SELECT * FROM (SELECT * FROM runs WHERE datasource = ?1 AND datasource <> '' "
          "ORDER BY started DESC, number DESC LIMIT 1) ORDER BY started DESC, number DESC",
          item)
      .First(ReadRun);
}

std::optional<ItemRun> LastSuccessOf(SqliteDatabase& records, const std::string& item) {
  return records
      .Query(
          "SELECT * FROM runs WHERE item = ? AND status = 'ok' AND node = '' ORDER BY started DESC "
          "LIMIT 1",
          item)
      .First(ReadRun);
}

std::optional<ItemRun> LastRunIn(SqliteDatabase& records, const std::string& item,
                                 const std::string& environment, bool only_success) {
  return records
      .Query(
          "SELECT * FROM runs WHERE item = ? AND environment = ? AND node = '' AND "
          "(status = 'ok' OR status <> 'skipped' AND NOT ?) ORDER BY started DESC, number DESC "
          "LIMIT 1",
          item, environment, only_success)
      .First(ReadRun);
}

std::vector<ItemRun> UnfinishedRuns(SqliteDatabase& records) {
  return records.Query("SELECT * FROM runs WHERE ended = 0 ORDER BY number").All(ReadRun);
}

std::vector<ItemRun> UnfinishedRunsOf(SqliteDatabase& records, const std::string& item) {
  return records
      .Query("SELECT * FROM runs INDEXED BY unfinished_runs WHERE ended = 0 AND item = ?", item)
      .All(ReadRun);
}

std::vector<ItemRun> CellsOf(SqliteDatabase& records, const std::string& run) {
  return records.Query("SELECT * FROM runs WHERE parent = ? AND step > 0 ORDER BY number", run)
      .All(ReadRun);
}

std::vector<std::pair<std::string, int64_t>> CountRuns(SqliteDatabase& records) {
  return records.Query("SELECT status, count(*) FROM runs GROUP BY 1").All([](const Cursor& row) {
    return std::pair(row.Text(0), row.Integer(1));
  });
}

void ListRuns(SqliteDatabase& records, const RunFilter& filter,
              const std::function<bool(ItemRun)>& take) {
  Cursor row = records.Query(
      "SELECT runs.* FROM runs CROSS JOIN items ON items.id = item WHERE number < ?1 AND "
      "started >= ?2 AND (?3 = '' OR ?3 IN (item, datasource)) AND ?4 IN ('', kind) AND "
      "?5 IN ('', status) AND ?6 IN ('', cause) AND ?7 COLLATE NOCASE IN ('', user) AND "
      "instr(folded, ?8) BETWEEN 1 AND length(name) ORDER BY number DESC",
      filter.before, filter.since, filter.item, filter.kind ? NameOf(*filter.kind) : "",
      filter.status ? NameOf(*filter.status) : "", filter.cause ? NameOf(*filter.cause) : "",
      filter.user, Folded(filter.text));
  while (row.Next() && take(ReadRun(row))) continue;
}

void PutRunLog(SqliteDatabase& records, const std::string& run, const RunLog& log) {
  records.Run("REPLACE INTO run_logs SELECT id, ?2, ?3 FROM runs WHERE id = ?1", run, log.text,
              log.findings);
}

RunLog LogOf(SqliteDatabase& records, const std::string& run) {
  Cursor row = records.Query("SELECT text, findings FROM run_logs WHERE run = ?", run);
  return row.Next() ? RunLog{row.Text(0), row.Text(1)} : RunLog();
}

void ForgetRunsBefore(SqliteDatabase& records, int64_t time) {
  records.Run(
      "WITH kept AS (SELECT id, max(number) FROM runs WHERE status <> 'skipped' "
      "GROUP BY item, status = 'ok' AND node = '') "
      "DELETE FROM runs WHERE ended BETWEEN 1 AND ?1 AND id NOT IN (SELECT id FROM kept) AND "
      "parent NOT IN (SELECT id FROM kept UNION SELECT id FROM runs WHERE ended = 0 OR ended > ?1)",
      time);
}

}  // namespace weir::team
