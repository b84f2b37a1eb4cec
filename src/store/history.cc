#include "store/history.h"

#include "base/enum_names.h"
#include "base/text.h"
#include "store/outbox.h"

namespace weir::store {
namespace {

constexpr std::array<std::string_view, 3> kRunOutcomes = {"ok", "failed", "interrupted"};

RunRecord ReadRun(const Cursor& row) {
  return {row.Integer(0),
          {row.Text(1), row.Text(2)},
          row.Integer(3),
          row.Integer(4),
          FindNamed<RunOutcome>(kRunOutcomes, row.Text(5)).value(),
          row.Text(6),
          {},
          {},
          row.Text(7)};
}

// Leaves how the node ended, and the file that it exported, which is shared on purpose.
RunNodeRecord ShownNode(const Store& store, RunNodeRecord node) {
  if (store.MayRead(node.sources)) return node;
  const NodeReport& whole = node.report;
  return {
      {.id = whole.id,
       .status = whole.status,
       .messages = {{MessageLevel::kInfo, std::string("What it said is withheld: ") + kWithheld}},
       .exported = whole.exported.starts_with("exports/") ? whole.exported : "",
       .milliseconds = whole.milliseconds},
      "",
      node.node,
      node.sources};
}

// Its counts come first in a summary, and then causes and destinations.
void WithholdCauses(const Store& store, RunRecord& run) {
  if (store.MayRead(run.sources)) return;
  run.summary = run.summary.substr(0, run.summary.find(';'));
  run.undelivered.clear();
}

void AddNodes(SqliteDatabase& database, int64_t id, const RunRecord& run) {
  int64_t position = 0;
  for (const RunNodeRecord& node : run.nodes) {
    database.Run("INSERT INTO run_nodes VALUES (?, ?, ?, ?, ?, ?)", id, position++,
                 EncodeReport(node.report), node.sql, node.node, node.sources);
  }
}

void NoteUndelivered(Store& store, RunRecord& run) {
  for (const Delivery& delivery : ListDeliveries(store, run.flow_id)) {
    if (delivery.run == run.id && IsUndelivered(store, delivery))
      run.undelivered.push_back(delivery.destination);
  }
  if (run.undelivered.empty()) return;
  if (run.outcome == RunOutcome::kOk) run.outcome = RunOutcome::kInterrupted;
  run.summary += "; still to deliver: " + Join(run.undelivered, ", ");
}

std::optional<RunRecord> FindLastRecord(Store& store, const FlowId& flow_id,
                                        const std::string& node, bool only_success) {
  Cursor row = store.database().Query(
      "SELECT r.*, report, sql, n.sources FROM run_nodes n JOIN runs r ON id = run "
      "WHERE node = ? AND flow = ? AND environment = ? AND "
      "(NOT ? OR json_extract(report, '$.status') NOT IN ('failed', 'blocked')) "
      "ORDER BY run DESC LIMIT 1",
      node, flow_id.flow, flow_id.environment, int64_t{only_success});
  if (!row.Next()) return std::nullopt;
  RunRecord run = ReadRun(row);
  WithholdCauses(store, run);
  run.nodes.push_back(
      ShownNode(store, {DecodeReport(row.Text(8)), row.Text(9), node, row.Text(10)}));
  return run;
}

}  // namespace

std::string_view NameOf(RunOutcome outcome) {
  return NameIn(kRunOutcomes, outcome);
}

int64_t AddRun(Store& store, const RunRecord& run) {
  SqliteDatabase& database = store.database();
  database.Run("INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", run.flow_id.flow,
               run.flow_id.environment, run.started, run.milliseconds, NameOf(run.outcome),
               run.summary, run.sources);
  const int64_t id = database.LastId();
  AddNodes(database, id, run);
  return id;
}

void UpdateRun(Store& store, const RunRecord& run) {
  SqliteDatabase& database = store.database();
  database.Run("UPDATE runs SET milliseconds = ?, status = ?, summary = ? WHERE id = ?",
               run.milliseconds, NameOf(run.outcome), run.summary, run.id);
  database.Run("DELETE FROM run_nodes WHERE run = ?", run.id);
  AddNodes(database, run.id, run);
}

void MarkRunFailed(Store& store, int64_t id, const std::string& cause, const std::string& sources) {
  store.database().Run(
      "UPDATE runs SET status = 'failed', summary = summary || '; ' || ?, "
      "sources = trim(sources || ' ' || ?) WHERE id = ?",
      cause, sources, id);
}

std::vector<RunRecord> ListRuns(Store& store, const std::string& flow, int64_t limit) {
  std::vector<RunRecord> runs;
  Cursor row = store.database().Query("SELECT * FROM runs WHERE flow = ? ORDER BY id DESC LIMIT ?",
                                      flow, limit);
  while (row.Next()) NoteUndelivered(store, runs.emplace_back(ReadRun(row)));
  if (!runs.empty() && !runs[0].undelivered.empty() && store.IsDelivering() &&
      !store.database().Query("SELECT 1 FROM runs WHERE id > ?", runs[0].id).Next()) {
    runs.erase(runs.begin());
  }
  for (RunRecord& run : runs) WithholdCauses(store, run);
  return runs;
}

std::optional<RunRecord> FindRun(Store& store, int64_t id) {
  Cursor row = store.database().Query("SELECT * FROM runs WHERE id = ?", id);
  if (!row.Next()) return std::nullopt;
  RunRecord run = ReadRun(row);
  NoteUndelivered(store, run);
  WithholdCauses(store, run);
  Cursor node = store.database().Query(
      "SELECT report, sql, sources FROM run_nodes WHERE run = ? ORDER BY position", id);
  while (node.Next())
    run.nodes.push_back(
        ShownNode(store, {DecodeReport(node.Text(0)), node.Text(1), "", node.Text(2)}));
  return run;
}

std::optional<RunRecord> FindLastAttempt(Store& store, const FlowId& flow_id,
                                         const std::string& node) {
  return FindLastRecord(store, flow_id, node, false);
}

std::optional<RunRecord> FindLastSuccess(Store& store, const FlowId& flow_id,
                                         const std::string& node) {
  return FindLastRecord(store, flow_id, node, true);
}

bool HasLaterRun(Store& store, const RunRecord& run) {
  return store.database()
      .Query("SELECT 1 FROM runs WHERE id > ? AND flow = ? AND environment = ?", run.id,
             run.flow_id.flow, run.flow_id.environment)
      .Next();
}

void ForgetRunsBefore(Store& store, int64_t time) {
  Transaction transaction(store.database(), Transaction::Kind::kWrite);
  store.database().Run(
      "DELETE FROM runs WHERE started < ? AND id NOT IN (SELECT max(id) FROM runs GROUP BY flow, "
      "environment)",
      time);
  store.database().Run("DELETE FROM run_nodes WHERE run NOT IN (SELECT id FROM runs)");
  transaction.Commit();
}

std::vector<std::string> ListEnvironments(Store& store, const std::string& flow) {
  std::vector<std::string> names;
  Cursor row =
      store.database().Query("SELECT DISTINCT environment FROM pointers WHERE flow = ?", flow);
  while (row.Next()) names.push_back(row.Text(0));
  return names;
}

}  // namespace weir::store
