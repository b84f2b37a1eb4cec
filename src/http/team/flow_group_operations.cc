#include "http/team/encoding.h"
#include "http/team/team_operations.h"
#include "team/flow_groups/flow_groups.h"

namespace weir {
namespace {

GroupPlan DecodePlan(const Json& body) {
  const Json& json = body.at("plan");
  GroupPlan plan{.version = body.value("version", int64_t{0})};
  plan.retry_seconds = json.value("retry_seconds", plan.retry_seconds);
  for (const auto& step : json.at("steps").get<std::vector<std::vector<Json>>>()) {
    plan.steps.emplace_back();
    for (const Json& cell : step) {
      plan.steps.back().push_back(
          {cell.at("item"), cell.value("environment", ""), cell.value("retries", int64_t{0})});
    }
  }
  return plan;
}

Json EncodeFlowGroup(const FlowGroup& group) {
  const auto encode_step = [](const std::vector<Cell>& step) {
    return EncodeEach(step, [](const Cell& cell) {
      Json json = {{"item", cell.item}, {"retries", cell.retries}};
      PutText(json, "environment", cell.environment);
      return json;
    });
  };
  Json json = {{"item", Encode(group.shown)},
               {"version", group.plan.version},
               {"plan",
                {{"steps", EncodeEach(group.plan.steps, encode_step)},
                 {"retry_seconds", group.plan.retry_seconds}}},
               {"items", EncodeAll(group.items)}};
  if (group.last_run) json["last_run"] = Encode(*group.last_run);
  return json;
}

Answer OnCreateFlowGroup(const Caller& caller, const Call& call) {
  return EncodeFlowGroup(CreateFlowGroup(caller, DecodeWanted(call.body), DecodePlan(call.body)));
}

Answer OnGetFlowGroup(const Caller& caller, const Call& call) {
  return EncodeFlowGroup(GetFlowGroup(caller, call["id"]));
}

Answer OnSaveFlowGroup(const Caller& caller, const Call& call) {
  return EncodeFlowGroup(SaveFlowGroup(caller, call["id"], DecodePlan(call.body)));
}

}  // namespace

TeamOperations FlowGroupOperations() {
  return {{"createFlowGroup", {OnCreateFlowGroup}},
          {"getFlowGroup", {OnGetFlowGroup}},
          {"saveFlowGroup", {OnSaveFlowGroup}}};
}

}  // namespace weir
