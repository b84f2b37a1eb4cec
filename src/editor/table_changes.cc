#include "editor/table_changes.h"

#include "commands/tables.h"

namespace weir::editor {

void ChangeTable(LiveRun& run, const graph::FlowOptions& options, const TableChange& change) {
  const auto give_up = [](const std::string& holder) {
    throw Error::Conflict("the table was not changed, since the project is in use by " + holder,
                          "try again when that has ended");
  };
  run.BetweenRuns([&] {
    switch (change.kind) {
      case TableChange::Kind::kRollBack:
        commands::RollBackTable(options, change.node, change.state, give_up);
        break;
      case TableChange::Kind::kCopy:
        commands::CopyTables(options, change.from, {change.node}, give_up);
        break;
      case TableChange::Kind::kMove:
        commands::MoveTable(options, change.orphan, change.node, give_up);
        break;
      case TableChange::Kind::kDrop:
        commands::DropTable(options, change.orphan, give_up);
        break;
    }
  });
}

}  // namespace weir::editor
