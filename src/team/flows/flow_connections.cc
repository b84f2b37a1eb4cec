#include "team/flows/flow_connections.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "editor/connection_renames.h"
#include "team/connections/shared_connections.h"
#include "team/error_text.h"
#include "team/flows/hosted_flows.h"
#include "team/schedules/schedules.h"

namespace weir::team {

std::vector<std::pair<Item, bool>> ListFlowConnections(const Caller& caller,
                                                       const std::string& id) {
  const AuthorizedSession session(caller);
  session.Require(id, kFlowKinds, Level::kView);
  std::vector<std::pair<Item, bool>> granted;
  for (const Item& item : UsedBy(session.records(), id))
    granted.emplace_back(item, session.access().In(item.folder).connect);
  return granted;
}

void SetFlowConnections(const Caller& caller, const std::string& id,
                        const std::vector<std::string>& connections) {
  AuthorizedSession session(caller, kToChange);
  Item flow = session.Require(id, kFlowKinds, Level::kEdit);
  const std::vector<Item> before = UsedBy(session.records(), id);
  for (const std::string& connection : connections) {
    if (std::ranges::count(before, connection, &Item::id) == 0)
      session.RequireConnect(session.Require(connection, ItemKind::kConnection, Level::kNone));
  }
  SetUses(session.records(), id, connections);
  CheckConnectionNames(session, id);
  std::vector<std::string> names;
  for (const Item& connection : UsedBy(session.records(), id)) names.push_back(connection.name);
  if (!std::ranges::equal(before, UsedBy(session.records(), id), {}, &Item::id, &Item::id))
    SwitchOffSchedules(session, flow, "changed the connections of");
  session.Touch(flow);
  session.AuditAction(flow, "grant_connections", {{"connections", Join(names, ", ")}});
  session.Commit();
}

void FollowRenamedConnection(const Caller& caller, const Item& connection, const std::string& was) {
  uint64_t failed = 0;
  const AuthorizedSession session(caller);
  for (const Item& flow : UsersOf(session.records(), connection.id)) {
    if (!kFlowKinds.Has(flow.kind)) continue;
    try {
      editor::RenameConnection({.path = FileOf(caller.team.data_folder, flow)}, was,
                               connection.name);
      session.AuditAction(flow, "update", {{"connection", connection.name}, {"was", was}});
    } catch (const Error& error) {
      ++failed;
      session.AuditAction(flow, "update",
                          {{"connection", connection.name}, {"failed", ErrorInOneLine(error)}});
    }
  }
  if (failed == 0) return;
  // It names none, since the user may not see them.
  throw Error::Failed(fmt::format("the connection was renamed, but its old name is left in {}",
                                  Counted(failed, "flow")),
                      "the audit log says which, and why");
}

}  // namespace weir::team
