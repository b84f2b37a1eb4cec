#include "team/flows/hosted_tables.h"

#include <array>

#include "editor/served_project.h"
#include "team/flows/hosted_flows.h"

namespace weir::team {

void ChangeHostedTable(const Caller& caller, const std::string& id, const std::string& environment,
                       const editor::TableChange& change) {
  constexpr std::array kActions = {"table_rollback", "table_copy", "table_move", "table_drop"};
  AuthorizedSession(caller).Require(id, ItemKind::kFlow, Level::kEdit);
  const HostedFlow flow = OpenHostedFlow(caller, id, Level::kEdit, environment);
  // Opened first, so that the change is noted even if its user is disabled meanwhile.
  const AuthorizedSession session(caller);
  editor::ChangeTable(caller.team.WorktreeOf(id).run, flow.options, change);
  const bool has_state = change.kind == editor::TableChange::Kind::kRollBack;
  Details details = {{"environment", flow.options.environment},
                     {"node", change.node},
                     {"table", change.orphan},
                     {"from", change.from},
                     {"state", has_state ? std::to_string(change.state) : ""}};
  std::erase_if(details, [](const auto& detail) { return detail.second.empty(); });
  session.AuditAction(flow.item, kActions.at(static_cast<size_t>(change.kind)), details);
}

}  // namespace weir::team
