#pragma once

#include <optional>
#include <string>
#include <vector>

#include "team/auth/authorized_session.h"
#include "team/flow_groups/flow_group_records.h"
#include "team/runs/run_records.h"

namespace weir::team {

struct FlowGroup {
  ShownItem shown;
  GroupPlan plan;
  std::vector<ShownItem> items;  // Of its cells, those that the user may see.
  std::optional<ItemRun> last_run;
};

FlowGroup CreateFlowGroup(const Caller& caller, const Item& wanted, const GroupPlan& plan);
FlowGroup GetFlowGroup(const Caller& caller, const std::string& id);
// Throws a conflict unless the plan's version is the current one.
FlowGroup SaveFlowGroup(const Caller& caller, const std::string& id, const GroupPlan& plan);

bool CanBeCell(const AuthorizedSession& session, const Item& item);
// The groups that have it as a cell.
std::vector<Item> GroupsOf(const AuthorizedSession& session, const std::string& item);

}  // namespace weir::team
