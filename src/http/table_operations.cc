#include "base/clock.h"
#include "base/enum_names.h"
#include "commands/tables.h"
#include "editor/inspector.h"
#include "http/editor.h"
#include "load/load_flow.h"

namespace weir::http {
namespace {

using TableAction = editor::TableChange::Kind;

Json EncodeTableState(const commands::StateSummary& state) {
  const auto& rows = state.changes;
  return {{"number", state.number},
          {"time", UtcText(state.time)},
          {"rows", state.rows},
          {"cause", state.cause},
          {"changes",
           {{"added", rows.added},
            {"changed", rows.changed},
            {"closed", rows.closed},
            {"removed", rows.removed}}},
          {"current", state.is_current}};
}

Answer ListTheTables(Editor& editor, const Call& call) {
  const graph::FlowOptions flow = editor.FlowOf(call);
  const auto encode =
      [own = load::FindFlowFile(flow.path).name](const commands::TableSummary& table) {
        return Json{{"name", table.flow == own ? table.node : table.flow + ":" + table.node},
                    {"mode", NameIn(kTableModes, table.mode)},
                    {"orphan", table.is_orphan},
                    {"withheld", table.is_withheld},
                    {"states", EncodeEach(table.states, EncodeTableState)}};
      };
  return Json{{"tables", EncodeEach(commands::ListTables(flow), encode)}};
}

Answer ListThePeriods(Editor& editor, const Call& call) {
  const graph::FlowOptions flow = editor.FlowOf(call);
  const auto encode = [](const commands::PeriodSummary& period) {
    Json json = {{"start", period.start}, {"due", period.is_due}};
    if (period.rows) json["rows"] = *period.rows;
    return json;
  };
  const Json periods = EncodeEach(commands::ListPeriods(flow, call["node"]), encode);
  const graph::PeriodLength every = editor::PeriodLengthOf(flow, call["node"]);
  return Json{{"every", NameIn(graph::kPeriodLengths, every)}, {"periods", periods}};
}

template <TableAction kAction>
Answer ChangeTheTable(Editor& editor, const Call& call) {
  editor.ChangeTable(call,
                     {kAction, call["node"], call["orphan"], call["from"], call.Number("to")});
  return {};
}

}  // namespace

EditorOperations TableOperations() {
  return {{"listTables", {.serve = ListTheTables, .is_question = true}},
          {"listPeriods", {.serve = ListThePeriods, .is_question = true}},
          {"rollBackTable", {ChangeTheTable<TableAction::kRollBack>}},
          {"copyTable", {.serve = ChangeTheTable<TableAction::kCopy>, .needs_disk_room = true}},
          {"moveTable", {ChangeTheTable<TableAction::kMove>}},
          {"dropTable", {ChangeTheTable<TableAction::kDrop>}}};
}

}  // namespace weir::http
