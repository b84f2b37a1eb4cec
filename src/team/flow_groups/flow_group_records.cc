#include "team/flow_groups/flow_group_records.h"

#include <nlohmann/json.hpp>

#include "team/records/item_records.h"

namespace weir::team {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Cell, item, environment, retries)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(GroupPlan, steps, retry_seconds, version)

GroupPlan PlanOf(SqliteDatabase& records, const std::string& group) {
  const std::string text = DefinitionOf(records, group);
  return text.empty() ? GroupPlan() : nlohmann::json::parse(text).get<GroupPlan>();
}

void PutPlan(SqliteDatabase& records, const std::string& group, const GroupPlan& plan) {
  SetDefinition(records, group, nlohmann::json(plan).dump());
  std::vector<std::string> items;
  for (const std::vector<Cell>& step : plan.steps) {
    for (const Cell& cell : step) items.push_back(cell.item);
  }
  SetUses(records, group, items);
}

}  // namespace weir::team
